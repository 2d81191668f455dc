add_library(takeaway SHARED
  completions.cc
  config.cc
  errors.cc
  executor.cc
  library.cc
  metrics.cc
  queue.cc
  worker.cc)
add_library(takeaway::takeaway ALIAS takeaway)

include(GNUInstallDirs)
target_include_directories(takeaway PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(takeaway PRIVATE takeaway_executor)

# The version script alone decides what is exported. Nothing can be interposed,
# so the compiler may inline across the library's own functions.
set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/takeaway.map")
target_compile_options(takeaway PRIVATE -fno-semantic-interposition)
# Otherwise adjacent fields of a caller's struct are read with one wide load, which
# cannot be forwarded from the caller's separate stores.
target_compile_options(takeaway PRIVATE -fno-tree-slp-vectorize)
target_link_options(takeaway PRIVATE
  "LINKER:--version-script=${version_script}" "LINKER:--as-needed")
set_target_properties(takeaway PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS "${version_script}"
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)

if(TAKEAWAY_INSTALL)
  include(install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(package.cmake)
endif()
