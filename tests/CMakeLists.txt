takeaway_require(GTest "libgtest-dev and libgmock-dev")
include(GoogleTest)
# Listing tests at build time would run cross-built programs on the host.
set(CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE PRE_TEST)

add_subdirectory(support)
add_subdirectory(c_api)
add_subdirectory(stress)
add_subdirectory(abi)
add_subdirectory(examples)
if(NOT TAKEAWAY_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(install)
  add_subdirectory(model)
endif()
