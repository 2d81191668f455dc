# Installs the library, its header, and the files that pkg-config and
# find_package read. Both find the prefix from their own path, so an installed
# tree can be moved.
include(CMakePackageConfigHelpers)

set(cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/takeaway")
install(TARGETS takeaway EXPORT takeaway)
install(FILES "${PROJECT_SOURCE_DIR}/include/takeaway.h" TYPE INCLUDE)
install(EXPORT takeaway NAMESPACE takeaway:: FILE takeawayConfig.cmake
        DESTINATION "${cmake_dir}")
write_basic_package_version_file(takeawayConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/takeawayConfigVersion.cmake"
        DESTINATION "${cmake_dir}")

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" OUTPUT_VARIABLE pc_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR
  BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE pc_libdir)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE pc_includedir)
configure_file("${PROJECT_SOURCE_DIR}/takeaway.pc.in" takeaway.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/takeaway.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
