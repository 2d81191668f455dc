// The benchmark program for the peers written in C and C++.

#include "tests/benchmarks/peers/handlers.h"

int main() {
  namespace peers = bench::peers;
  bench::Serve({
      {"hold", "std", peers::RunHoldOnStdHeap},
      {"roads", "std", peers::RunRoadsOnStdHeap},
      {"roads", "demo", peers::RunRoadsOnDemoHeap},
      {"tree", "tbb", peers::RunTreeOnTbb},
      {"uneven", "tbb", peers::RunUnevenOnTbb},
      {"hold", "tbb", peers::RunHoldOnTbb},
      {"roads", "tbb", peers::RunRoadsOnTbb},
      {"jobs", "", peers::RunJobsOnLibuv},
      {"health", "libuv", peers::RunHealthOnLibuv},
  });
}
