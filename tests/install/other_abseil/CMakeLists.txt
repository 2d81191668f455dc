cmake_minimum_required(VERSION 4.4)
project(client LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 23)

find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(takeaway REQUIRED)
add_executable(client abseil_main.cc grid.c)
target_link_libraries(client PRIVATE
  takeaway::takeaway absl::status absl::strings fmt::fmt)
# Debian's Abseil includes <ciso646>, which has a #warning in C++20 and later.
target_compile_options(client PRIVATE -Wno-cpp)
