// The workloads that run on libtakeaway.
#ifndef TESTS_BENCHMARKS_LIBRARY_HANDLERS_H_
#define TESTS_BENCHMARKS_LIBRARY_HANDLERS_H_

#include "tests/benchmarks/harness/protocol.h"

namespace bench::library {

// The variant is the interface: task (execute), next, or spans (execute_batch).
Reply RunTree(const Request& request);
Reply RunHold(const Request& request);
Reply RunUneven(const Request& request);
Reply RunRoads(const Request& request);
Reply RunSweep(const Request& request);

Reply RunInject(const Request& request);
Reply RunJobs(const Request& request);
Reply RunHealth(const Request& request);
Reply RunIdle(const Request& request);
Reply RunStranded(const Request& request);
Reply RunReuse(const Request& request);
Reply RunGrouped(const Request& request);
Reply RunBurst(const Request& request);

}  // namespace bench::library

#endif  // TESTS_BENCHMARKS_LIBRARY_HANDLERS_H_
