# What cpack needs for the .deb and the tarball.
set(CPACK_PACKAGE_NAME libtakeaway)
set(CPACK_PACKAGE_CONTACT "The libtakeaway project")
set(CPACK_PACKAGE_DESCRIPTION
    "The shared library, its C header, and its pkg-config and CMake files.")
set(CPACK_PACKAGE_FILE_NAME
    "libtakeaway-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
