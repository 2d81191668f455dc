// Jobs that wait for each other in a cycle.
#include <algorithm>
#include <array>
#include <string>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

constexpr std::array<uint32_t, 3> kCycleLengths = {2, 3, 8};

// Runs `length` jobs, spread over `executors`, that each call `wait` with their
// index and the next job. Returns the results of those calls.
std::vector<tq_status_t> RunCycle(
    const std::vector<Executor*>& executors, uint32_t length,
    const std::function<tq_status_t(uint32_t, const Job&)>& wait) {
  Counter spawned;
  std::vector<Job> jobs(length);
  std::vector<tq_status_t> results(length, TQ_PENDING);
  for (uint32_t index = 0; index < length; ++index) {
    jobs[index] = executors[index % executors.size()]->Spawn(
        {.run = [&, index](tq_job_t*) {
          spawned.WaitForCount();
          results[index] = wait(index, jobs[(index + 1) % length]);
          return TQ_OK;
        }});
  }
  spawned.Increment();
  for (const Job& job : jobs) EXPECT_OK(job.Wait());
  return results;
}

tq_status_t WaitAndCheckCycleMessage(uint32_t /*index*/, const Job& next) {
  const tq_status_t status = next.Wait();
  if (status == TQ_INVALID) ExpectMentions(tq_get_last_error(), "cycle");
  return status;
}

void ExpectOneInvalidResult(const std::vector<tq_status_t>& results) {
  EXPECT_EQ(std::ranges::count(results, TQ_INVALID), 1);
  EXPECT_EQ(std::ranges::count(results, TQ_OK), std::ssize(results) - 1);
}

// With fewer threads than jobs, some of the waits run their job inline.
TEST(WaitCycle, ExactlyOneWaitIsRefused) {
  for (const uint32_t length : kCycleLengths) {
    for (const uint32_t threads : {1, 2}) {
      for (const size_t max_threads : {0U, threads}) {
        Executor executor({.threads = threads, .max_threads = max_threads});
        for (int round = 0; round < 10; ++round) {
          ExpectOneInvalidResult(
              RunCycle({&executor}, length, WaitAndCheckCycleMessage));
        }
      }
    }
  }
}

TEST(WaitCycle, ExactlyOneOfSimultaneousWaitsIsRefused) {
  for (const uint32_t length : kCycleLengths) {
    Counter barrier;
    Executor executor({.threads = length});
    for (int round = 0; round < 50; ++round) {
      ExpectOneInvalidResult(
          RunCycle({&executor}, length, [&](uint32_t index, const Job& next) {
            barrier.ArriveAndWait(length);
            return WaitAndCheckCycleMessage(index, next);
          }));
    }
  }
}

TEST(WaitCycle, ExactlyOneWaitIsRefusedAcrossTwoExecutors) {
  Executor first({.threads = 1});
  Executor second({.threads = 1});
  for (const uint32_t length : kCycleLengths) {
    ExpectOneInvalidResult(
        RunCycle({&first, &second}, length, WaitAndCheckCycleMessage));
  }
}

// No job ends until every wait has returned.
TEST(WaitCycle, TimedWaitsAllTimeOut) {
  for (const uint32_t length : kCycleLengths) {
    Counter barrier;
    Executor executor({.threads = length});
    const std::vector<tq_status_t> results =
        RunCycle({&executor}, length, [&](uint32_t, const Job& next) {
          barrier.ArriveAndWait(length);
          const tq_status_t status = next.Wait(5 * kMillisecond);
          barrier.ArriveAndWait(length);
          return status;
        });
    EXPECT_EQ(results, std::vector<tq_status_t>(length, TQ_TIMED_OUT));
  }
}

// The other waits are in progress before the timed one starts. On one thread
// they are below it on the same stack.
TEST(WaitCycle, ATimedWaitThatClosesACycleTimesOutAndTheOthersSucceed) {
  for (const uint32_t length : kCycleLengths) {
    for (const uint32_t threads : {1U, length}) {
      Counter started;
      Executor executor({.threads = threads});
      const std::vector<tq_status_t> results =
          RunCycle({&executor}, length, [&](uint32_t index, const Job& next) {
            started.Increment();
            if (index + 1 < length) return next.Wait();
            started.WaitForCount(length);
            WaitUntilOtherThreadsSleep();
            return next.Wait(kMillisecond);
          });
      std::vector<tq_status_t> expected(length, TQ_OK);
      expected.back() = TQ_TIMED_OUT;
      EXPECT_EQ(results, expected);
    }
  }
}

TEST(WaitCycle, AWaitThatHasTimedOutIsNoPartOfACycle) {
  Counter timed_out;
  Executor executor({.threads = 2});
  const std::vector<tq_status_t> results =
      RunCycle({&executor}, 2, [&](uint32_t index, const Job& next) {
        if (index == 0) {
          timed_out.ArriveAndWait(2);
          return next.Wait();
        }
        const tq_status_t status = next.Wait(kMillisecond);
        timed_out.ArriveAndWait(2);
        WaitUntilOtherThreadsSleep();
        return status;
      });
  EXPECT_EQ(results, (std::vector<tq_status_t>{TQ_OK, TQ_TIMED_OUT}));
}

}  // namespace
}  // namespace takeaway::test
