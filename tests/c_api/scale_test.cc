// Executor guarantees that depend on the ordinary library's stack frame sizes
// and tuning constants.
#include <gtest/gtest.h>

#include "tests/support/environment.h"
#include "tests/support/executor.h"
#include "tests/support/wait_chains.h"

namespace takeaway::test {
namespace {

uint32_t GetChainLength() { return IsFullSize() ? 1'000'000 : 100'000; }

TEST(Scale, ALongChainOfWaitsOfEqualPriorityFinishes) {
  Executor executor({.threads = 2});
  RunWaitChain(executor, GetChainLength(), ChainStart::kOldest);
}

TEST(Scale, ALongChainOfWaitsFinishesWhenItsNewestJobStartsFirst) {
  Executor executor({.threads = 1});
  RunWaitChain(executor, GetChainLength(), ChainStart::kNewest);
}

TEST(Scale, AHundredThousandNestedParentsFinish) {
  for (const uint32_t threads : {1, 2}) {
    Executor executor({.threads = threads});
    RunNestedParents(executor, 100'000);
  }
}

TEST(Scale, AnUrgentJobGetsNinetyPercentOfTheRunsWhenEveryJobYields) {
  constexpr uint32_t kRunCount = 50'000;
  Counter release;
  uint32_t urgent_run_count = 0;
  uint32_t other_run_count = 0;
  Executor executor({.threads = 1});
  const auto spawn_yielding_job = [&](int64_t priority, uint32_t& run_count) {
    executor.Spawn({.run = [&](tq_job_t* self) -> tq_status_t {
                      if (urgent_run_count + other_run_count == kRunCount) {
                        return TQ_OK;
                      }
                      ++run_count;
                      return YieldJob(self);
                    },
                    .priority = priority});
  };
  executor.BlockAllThreads(release);
  for (int index = 0; index < 1000; ++index) {
    spawn_yielding_job(0, other_run_count);
  }
  spawn_yielding_job(100, urgent_run_count);
  release.Increment();
  executor.DrainAndJoin();
  EXPECT_GE(urgent_run_count, kRunCount / 10 * 9);
  EXPECT_GT(other_run_count, 0U);
}

}  // namespace
}  // namespace takeaway::test
