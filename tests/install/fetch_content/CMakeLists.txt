cmake_minimum_required(VERSION 4.4)
project(client LANGUAGES C)
include(CTest)
set(initial_build_type "${CMAKE_BUILD_TYPE}")

add_executable(client main.c grid.c)

include(FetchContent)
FetchContent_Declare(takeaway GIT_REPOSITORY "${TAKEAWAY_URL}" GIT_TAG main)
FetchContent_MakeAvailable(takeaway)
target_link_libraries(client PRIVATE takeaway::takeaway)

if(NOT CMAKE_BUILD_TYPE STREQUAL initial_build_type OR NOT BUILD_TESTING)
  message(FATAL_ERROR "The library changed its parent's settings.")
endif()
