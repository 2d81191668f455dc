cmake_minimum_required(VERSION 4.4)
project(takeaway
  VERSION 1.0.0
  DESCRIPTION "A batched work-stealing queue with priorities, and a dedicated executor"
  LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests and the examples" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
  endif()
else()
  # These shadow the parent's choices in this directory and below only.
  set(BUILD_TESTING OFF)
  add_compile_options("$<$<CONFIG:>:-O3;-DNDEBUG>")
endif()
option(TAKEAWAY_EXAMPLES "Build the examples" OFF)
option(TAKEAWAY_BENCHMARKS "Build the benchmarks and their peers" OFF)
option(TAKEAWAY_WERROR "Treat warnings as errors" OFF)
option(TAKEAWAY_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
set(TAKEAWAY_SANITIZE "" CACHE STRING "Sanitizers: address,undefined or thread")

function(takeaway_require_compiler language)
  set(min_version_GNU 16)
  set(min_version_Clang 22)
  set(id "${CMAKE_${language}_COMPILER_ID}")
  set(version "${CMAKE_${language}_COMPILER_VERSION}")
  if(DEFINED min_version_${id} AND version VERSION_LESS min_version_${id})
    message(FATAL_ERROR
      "libtakeaway requires GCC ${min_version_GNU} or Clang ${min_version_Clang} or "
      "later, but ${CMAKE_${language}_COMPILER} is ${id} ${version}. Select other "
      "compilers with CC and CXX, and delete ${CMAKE_BINARY_DIR}/CMakeCache.txt.")
  endif()
endfunction()

takeaway_require_compiler(CXX)

# Clang uses the system's libstdc++, which can be older than the compiler.
try_compile(standard_library_is_recent
  SOURCE_FROM_CONTENT standard_library.cc [[
    #include <version>
    #if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE < 16
    #error
    #endif
    int main() {}
  ]]
  NO_CACHE)
if(NOT standard_library_is_recent)
  message(FATAL_ERROR
    "libtakeaway requires libstdc++ 16 or later, or libc++, but "
    "${CMAKE_CXX_COMPILER} uses an older libstdc++. Install GCC 16.")
endif()

# find_package, with an error that names the package to install.
macro(takeaway_require package debian_package)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR
      "libtakeaway requires ${package}: install ${debian_package} on Debian or "
      "Ubuntu, or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endmacro()

takeaway_require(absl libabsl-dev)
takeaway_require(fmt libfmt-dev)
takeaway_require(hwy libhwy-dev)
find_package(Threads REQUIRED)

# The tests in C check the public header as C99. The examples override this.
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_options(
  -Wall -Wextra -Wno-missing-field-initializers
  # Debian's Abseil includes <ciso646>, which has a #warning in C++20 and later.
  "$<$<COMPILE_LANGUAGE:CXX>:-Wno-cpp>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wthread-safety>"
  "$<$<BOOL:${TAKEAWAY_WERROR}>:-Werror>")

# The library uses only the headers of its dependencies, so at run time it needs
# only the C and C++ runtimes.
add_library(takeaway_dependency_headers INTERFACE)
foreach(dependency absl::config fmt::fmt-header-only hwy::hwy)
  target_include_directories(takeaway_dependency_headers SYSTEM INTERFACE
    "$<TARGET_PROPERTY:${dependency},INTERFACE_INCLUDE_DIRECTORIES>")
endforeach()
target_compile_definitions(takeaway_dependency_headers INTERFACE FMT_HEADER_ONLY=1)

if(TAKEAWAY_SANITIZE)
  # The vptr check needs a C++ runtime, which the programs in C do not link.
  add_compile_options(-fsanitize=${TAKEAWAY_SANITIZE} -fno-sanitize=vptr
                      -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TAKEAWAY_SANITIZE})
endif()

add_subdirectory(core)
add_subdirectory(c_api)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BUILD_TESTING OR TAKEAWAY_EXAMPLES OR TAKEAWAY_BENCHMARKS)
  add_subdirectory(docs/examples)
endif()
if(TAKEAWAY_BENCHMARKS)
  add_subdirectory(tests/benchmarks)
endif()
