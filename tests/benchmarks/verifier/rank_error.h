// Rank error: how many queued tasks were better than the one taken.
#ifndef TESTS_BENCHMARKS_VERIFIER_RANK_ERROR_H_
#define TESTS_BENCHMARKS_VERIFIER_RANK_ERROR_H_

#include <cstdint>
#include <vector>

#include "tests/benchmarks/harness/task_log.h"

namespace bench {

// Replays the workers' logs in time order. Returns one error for each task.
std::vector<uint32_t> ComputeRankErrors(std::vector<LogRecord> records);

}  // namespace bench

#endif  // TESTS_BENCHMARKS_VERIFIER_RANK_ERROR_H_
