// A scheduler whose two workers the test's own thread steps in turn.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_STEPPED_SCHEDULER_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_STEPPED_SCHEDULER_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <utility>

#include "core/scheduler/scheduler.h"
#include "tests/support/watchdog.h"
#include "tests/unit/support/key_tasks.h"

namespace takeaway {

struct SteppedScheduler : Scheduler {
  explicit SteppedScheduler(SchedulerConfig initial_config,
                            uint32_t cpu_count = 2)
      : Scheduler(std::move(initial_config), cpu_count) {}
  explicit SteppedScheduler(Ordering ordering)
      : SteppedScheduler(MakeConfig(ordering)) {}

  Worker& first = *AttachWorker(0).value();
  Worker& second = *AttachWorker(1).value();
};

inline Status SubmitKeys(Scheduler& scheduler, const Keys& keys,
                         Duration timeout = 0ns) {
  return scheduler.submitter().Submit(nullptr, AsSpan(keys), timeout);
}

inline void PushKey(Worker& worker, uint32_t key, size_t count = 1) {
  for (; count > 0; --count) ASSERT_EQ(worker.Push(AsTask(key)), Status::kOk);
}

inline uint32_t TakeKey(Worker& worker, Duration timeout = kNoTimeout) {
  const test::WaitScope scope("the worker to find a task");
  uint32_t key = UINT32_MAX;
  size_t count = 0;
  EXPECT_EQ(worker.Take(AsBuffer(key), 1, count, timeout), Status::kOk);
  return key;
}

inline Status WaitUntilIdle(Scheduler& scheduler) {
  const test::WaitScope scope("the scheduler to become idle");
  return scheduler.WaitIdle(kNoTimeout);
}

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_STEPPED_SCHEDULER_H_
