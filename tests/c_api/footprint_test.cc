// What the ordinary library takes from its process: memory, CPU and wake-ups.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "tests/support/environment.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/queue.h"

namespace takeaway::test {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

// The most that resident memory has risen since construction, when sampled.
class MemoryGrowth {
 public:
  void Sample() {
    ResetWatchdog();
    peak_ = std::max(peak_, GetCurrent());
  }
  int64_t GetCurrent() const { return GetResidentBytes() - baseline_; }
  int64_t peak() const { return peak_; }

 private:
  int64_t baseline_ = GetResidentBytes();
  int64_t peak_ = 0;
};

TEST(Memory, StaysFlatBehindAProducerThatOutrunsTheWorkers) {
  const uint32_t count = IsFullSize() ? 100'000'000 : 3'000'000;
  const std::vector<Task> tasks = MakeTasks(100);
  for (const Order order : {Order::kNewest, Order::kKey}) {
    MemoryGrowth growth;
    Queue queue({.workers = 2, .order = order, .capacity = 10'000});
    tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
    EXPECT_OK(tq_queue_start(queue));
    for (uint32_t sent = 0; sent < count; sent += tasks.size()) {
      EXPECT_OK(sent < count / 2 ? queue.Submit(tasks)
                                 : queue.Enqueue(enqueuer, tasks));
      if (sent % 100'000 == 0) growth.Sample();
    }
    EXPECT_LT(growth.peak(), 8 * kMebibyte);
  }
}

enum class Route : uint8_t { kPush, kSubmit, kEnqueue };

void ExpectMemoryReturns(Order order, Route route, uint32_t count) {
  MemoryGrowth growth;
  const auto send_burst = [&](const std::function<tq_status_t(Tasks)>& send) {
    for (uint32_t id = 1; id <= count; id += 1000) {
      EXPECT_OK(send(MakeTasks(1000, id)));
    }
    growth.Sample();
  };
  Counter sent;
  Queue queue({.workers = 2,
               .order = order,
               .spans = true,
               .on_span =
                   [&](Tasks span) {
                     if (span[0].id != 0) sent.WaitForCount();
                   },
               .execute =
                   [&](tq_worker_t* worker, Task task) {
                     if (task.id != 0) return;
                     send_burst(
                         [&](Tasks t) { return queue.PushMany(worker, t); });
                     sent.Increment();
                   }});
  if (route == Route::kPush) {
    EXPECT_OK(queue.Submit(MakeTask(0)));
  } else {
    tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
    send_burst([&](Tasks tasks) {
      return route == Route::kSubmit ? queue.Submit(tasks)
                                     : queue.Enqueue(enqueuer, tasks);
    });
    sent.Increment();
  }
  EXPECT_OK(tq_queue_run(queue));
  WaitUntilOtherThreadsSleep();
  const auto bytes = static_cast<int64_t>(count * sizeof(Task));
  EXPECT_GT(growth.peak(), bytes / 2);
  EXPECT_LT(growth.peak(), bytes * 2);
  EXPECT_LT(growth.GetCurrent(), growth.peak() / 10);
}

TEST(Memory, NinetyPercentIsReleasedAfterABurst) {
  ExpectMemoryReturns(Order::kNewest, Route::kPush, 10'000'000);
  ExpectMemoryReturns(Order::kKey, Route::kSubmit, 10'000'000);
  ExpectMemoryReturns(Order::kOldest, Route::kEnqueue, 10'000'000);
  if (!IsFullSize()) return;
  ExpectMemoryReturns(Order::kCompare, Route::kPush, 10'000'000);
}

TEST(Memory, StaysFlatOverJobsOfWhichHalfAreCancelled) {
  const uint32_t count = IsFullSize() ? 10'000'000 : 500'000;
  MemoryGrowth growth;
  Executor executor({.threads = 2});
  std::array<Job, 1000> jobs;
  for (uint32_t spawned = 0; spawned < count; spawned += jobs.size()) {
    for (size_t i = 0; i < jobs.size(); ++i) {
      jobs[i] = executor.Spawn({.priority = static_cast<int64_t>(i % 7)});
      if (i % 2 == 0) tq_job_cancel(jobs[i]);
    }
    for (size_t i = 0; i < jobs.size(); ++i) {
      EXPECT_STATUS(jobs[i].Wait(), TQ_OK, i % 2 == 0 ? TQ_CANCELLED : TQ_OK);
    }
    growth.Sample();
  }
  EXPECT_LT(growth.peak(), 8 * kMebibyte);
}

// The cancelled jobs are less urgent than a stream of work that never ends.
TEST(Memory, CancelledJobsDoNotAccumulateBehindUrgentWork) {
  MemoryGrowth growth;
  Executor executor({.threads = 1});
  executor.Spawn({.run = YieldJob, .priority = 1});
  std::array<Job, 1000> jobs;
  for (int round = 0; round < 300; ++round) {
    for (Job& job : jobs) {
      job = executor.Spawn({});
      tq_job_cancel(job);
    }
    for (const Job& job : jobs) EXPECT_STATUS(job.Wait(), TQ_OK, TQ_CANCELLED);
    growth.Sample();
  }
  EXPECT_LT(growth.peak(), 8 * kMebibyte);
}

// A job with no closure, so that the test itself allocates nothing for it.
constexpr tq_job_spec_t kEmptyJob = {
    .struct_size = sizeof(tq_job_spec_t),
    .run = [](tq_job_t*, void*) -> tq_status_t { return TQ_OK; }};

// The parent waits for its oldest child, whose queue entry is not the newest.
TEST(Memory, StaysFlatWhileAParentKeepsChildrenInFlight) {
  const uint32_t count = IsFullSize() ? 10'000'000 : 150'000;
  for (const auto& [threads, window_size] :
       {std::pair(1U, 2U), {1U, 100U}, {2U, 2U}}) {
    Counter release;
    MemoryGrowth growth;
    Executor executor({.threads = threads});
    // Only the parent can remove queue entries: any other thread is blocked.
    if (threads > 1) {
      Counter started;
      executor.Spawn({.run = [&](tq_job_t*) {
        started.Increment();
        release.WaitForCount();
        return TQ_OK;
      }});
      started.WaitForCount();
    }
    const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
      std::vector<Job> window(window_size);
      for (uint32_t index = 0; index < count; ++index) {
        Job& oldest = window[index % window_size];
        if (oldest != nullptr) EXPECT_OK(oldest.Wait());
        tq_job_t* child = nullptr;
        EXPECT_OK(tq_executor_spawn(executor, &kEmptyJob, &child));
        oldest = Job(child);
        if (index % 20'000 == 0) growth.Sample();
      }
      return TQ_OK;
    }});
    EXPECT_OK(parent.Wait());
    release.Increment();
    EXPECT_LT(growth.peak(), 8 * kMebibyte)
        << threads << " threads, " << window_size << " children in flight";
  }
}

TEST(Memory, ALiveParentDoesNotKeepItsReleasedChildren) {
  MemoryGrowth growth;
  Executor executor({.threads = 1});
  const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
    std::vector<tq_job_t*> children(500'000);
    for (tq_job_t*& child : children) {
      EXPECT_OK(tq_executor_spawn(executor, &kEmptyJob, &child));
    }
    growth.Sample();
    for (tq_job_t* child : children) EXPECT_OK(Job(child).Wait());
    EXPECT_LT(growth.GetCurrent(), growth.peak() / 3);
    return TQ_OK;
  }});
  EXPECT_OK(parent.Wait());
}

TEST(Memory, NinetyPercentIsReleasedAfterABurstOfJobs) {
  const uint32_t count = IsFullSize() ? 5'000'000 : 1'000'000;
  Counter release;
  MemoryGrowth growth;
  Executor executor({.threads = 2});
  executor.BlockAllThreads(release);
  for (uint32_t index = 0; index < count; ++index) {
    EXPECT_OK(tq_executor_spawn(executor, &kEmptyJob, nullptr));
  }
  growth.Sample();
  release.Increment();
  WAIT_UNTIL(executor.GetStats().ended == count + 2);
  WaitUntilOtherThreadsSleep();
  EXPECT_GT(growth.peak(), static_cast<int64_t>(count * sizeof kEmptyJob / 2));
  EXPECT_LT(growth.GetCurrent(), growth.peak() / 10);
}

uint64_t GetCpuTime(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000 * kMillisecond + time.tv_nsec;
}

uint64_t GetCpuTimeOfOtherThreads() {
  const uint64_t own = GetCpuTime(CLOCK_THREAD_CPUTIME_ID);
  return GetCpuTime(CLOCK_PROCESS_CPUTIME_ID) - own;
}

// The bound only distinguishes parking from spinning; the benchmark measures
// it.
TEST(Idle, WorkersNeitherSpinAtALowTaskRateNorWakeWhenIdle) {
  constexpr uint32_t kTasks = 300;
  for (const uint32_t workers : {2, 64}) {
    Queue queue({.workers = workers});
    Executor executor({.threads = workers});
    const Job parked = executor.SpawnParked();
    EXPECT_OK(tq_queue_start(queue));
    WaitUntilOtherThreadsSleep();
    const uint64_t before = GetCpuTimeOfOtherThreads();
    for (const Task& task : MakeTasks(kTasks)) {
      EXPECT_OK(queue.Submit(task));
      Sleep(kMillisecond);
    }
    EXPECT_LT(GetCpuTimeOfOtherThreads() - before, kTasks * kMillisecond / 4);
    WaitUntilOtherThreadsSleep(500 * kMillisecond);
    EXPECT_EQ(queue.tracker().ran(), kTasks);
  }
}

}  // namespace
}  // namespace takeaway::test
