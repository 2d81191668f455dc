# The C++ benchmark programs. The script `bench` builds and drives them.
takeaway_require(TBB libtbb-dev)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)

add_library(bench_harness STATIC
  harness/protocol.cc harness/task_log.cc workloads/roads.cc workloads/uneven.cc)
target_link_libraries(bench_harness PUBLIC
  absl::strings fmt::fmt road_graph Threads::Threads)

add_executable(bench_library
  library/executor.cc library/grouped.cc library/inject.cc library/latency.cc
  library/main.cc library/memory.cc library/roads.cc
  library/sweep.cc library/throughput.cc)
target_link_libraries(bench_library PRIVATE bench_harness takeaway::takeaway)

add_executable(bench_simulation simulation/main.cc)
target_link_libraries(bench_simulation PRIVATE bench_harness takeaway::takeaway)

add_executable(bench_peers
  peers/libuv.cc peers/main.cc peers/sequential.cc peers/tbb.cc)
target_link_libraries(bench_peers PRIVATE bench_harness PkgConfig::LIBUV TBB::tbb)

add_executable(bench_verifier verifier/main.cc verifier/rank_error.cc)
target_link_libraries(bench_verifier PRIVATE bench_harness)

file(GENERATE OUTPUT versions.txt CONTENT
"${CMAKE_CXX_COMPILER_ID} C++ ${CMAKE_CXX_COMPILER_VERSION}
oneTBB ${TBB_VERSION}
libuv ${LIBUV_VERSION}
")
