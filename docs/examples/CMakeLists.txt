# The examples: C23, against the public header only. tests/examples runs them.
takeaway_require_compiler(C)
set(CMAKE_C_STANDARD 23)

add_executable(hello hello.c)
target_link_libraries(hello PRIVATE takeaway::takeaway)

add_library(example_support STATIC
  support/fatal_error.c support/input_file.c support/number.c support/options.c
  support/text_reader.c)
target_include_directories(example_support PUBLIC .)
target_compile_definitions(example_support PUBLIC _GNU_SOURCE)
target_compile_features(example_support PUBLIC c_std_23)
target_link_libraries(example_support PUBLIC takeaway::takeaway Threads::Threads m)

function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 example "" "" LINK)
  add_executable(${name} ${example_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE example_support ${example_LINK})
endfunction()

add_library(road_graph STATIC
  shortest_paths/dijkstra.c shortest_paths/dimacs.c shortest_paths/graph.c
  shortest_paths/road_grid.c)
target_link_libraries(road_graph PUBLIC example_support)
add_library(parallel_search STATIC shortest_paths/parallel_search.c)
target_link_libraries(parallel_search PUBLIC road_graph)
add_example(shortest_paths shortest_paths/main.c LINK parallel_search)

add_example(knapsack
  knapsack/branch_and_bound.c knapsack/instance.c knapsack/main.c)
foreach(name groups job_server jobs observe own_threads polled_worker)
  add_example(${name} ${name}.c)
endforeach()

# Two examples need another library. Their tests fail if it is missing.
find_package(PNG QUIET)
if(PNG_FOUND)
  add_example(routes
    routes/main.c routes/map.c routes/moving_ai.c routes/picture.c
    routes/router.c routes/town.c
    LINK road_graph PNG::PNG)
else()
  message(STATUS "Leaving out the routes example: install libpng-dev to build it")
endif()

find_library(LIBUV_LIBRARY uv)
find_path(LIBUV_INCLUDE_DIR uv.h)
if(LIBUV_LIBRARY AND LIBUV_INCLUDE_DIR)
  add_example(service service/http.c service/main.c LINK ${LIBUV_LIBRARY})
  target_include_directories(service SYSTEM PRIVATE ${LIBUV_INCLUDE_DIR})
else()
  message(STATUS "Leaving out the service example: install libuv1-dev to build it")
endif()
