cmake_minimum_required(VERSION 4.4)
project(client LANGUAGES C)

add_executable(client main.c grid.c)
find_package(takeaway 1.0 REQUIRED)
target_link_libraries(client PRIVATE takeaway::takeaway)
