// The workloads that run on the peers written in C and C++.
#ifndef TESTS_BENCHMARKS_PEERS_HANDLERS_H_
#define TESTS_BENCHMARKS_PEERS_HANDLERS_H_

#include "tests/benchmarks/harness/protocol.h"

namespace bench::peers {

Reply RunHoldOnStdHeap(const Request& request);
Reply RunRoadsOnStdHeap(const Request& request);
Reply RunRoadsOnDemoHeap(const Request& request);

Reply RunTreeOnTbb(const Request& request);
Reply RunUnevenOnTbb(const Request& request);
Reply RunHoldOnTbb(const Request& request);
Reply RunRoadsOnTbb(const Request& request);

Reply RunJobsOnLibuv(const Request& request);
Reply RunHealthOnLibuv(const Request& request);

}  // namespace bench::peers

#endif  // TESTS_BENCHMARKS_PEERS_HANDLERS_H_
