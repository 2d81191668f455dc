// A blocker job occupies the executor's one thread while the program makes its
// calls. When the blocker ends, the model knows exactly which jobs run, and in
// what order, before the next blocker.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "tests/stress/programs.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

struct Record {
  int64_t priority;
  uint32_t parks;  // before it ends
  tq_status_t outcome;
  Job job;
  bool queued = true;
  bool started = false;
  bool cancelled = false;
  tq_status_t expected = TQ_PENDING;
  tq_status_t done = TQ_PENDING;
};

class ExecutorProgram {
 public:
  explicit ExecutorProgram(Choices& choices)
      : choices_(choices),
        capacity_(choices.NextOneIn(2) ? 1 + choices.NextBelow(16) : 0),
        has_spare_thread_(choices.NextOneIn(2)) {}

  void Run() {
    EXPECT_OK(SpawnBlocker());
    started_.WaitForCount(++blocker_count_);
    while (!choices_.empty() && !testing::Test::HasFailure()) {
      const uint32_t choice = choices_.NextBelow(16);
      if (choice < 7 || records_.empty()) {
        Spawn();
      } else if (choice < 12) {
        Wake(PickRecentJob());
      } else if (choice < 15) {
        Cancel(PickRecentJob());
      } else {
        RunQueuedJobs();
      }
    }
    EXPECT_OK(tq_executor_shutdown(executor_, TQ_DISCARD));
    released_.Increment();
    EXPECT_OK(tq_executor_join(executor_, TQ_FOREVER));
    executor_.Destroy();
    EXPECT_TRUE(ran_.empty());
    for (Record& record : records_) record.cancelled = true;
    CheckResults();
  }

 private:
  Record& PickRecentJob() {
    const uint32_t recent = std::min<size_t>(records_.size(), 20);
    return records_[records_.size() - 1 - choices_.NextBelow(recent)];
  }

  bool IsFull() const {
    return capacity_ != 0 &&
           std::cmp_equal(
               capacity_,
               std::ranges::count_if(records_, [](const Record& record) {
                 return !record.started && !record.cancelled;
               }));
  }

  void Spawn() {
    if (IsFull()) {
      EXPECT_STATUS(executor_.TrySpawn({}), TQ_FULL);
      return;
    }
    const int64_t priority = choices_.NextBelow(5);
    Record& record = records_.emplace_back(
        Record{.priority = (priority - 2) * (INT64_MAX / 2),
               .parks = choices_.NextBelow(3),
               .outcome = choices_.NextOneIn(3) ? TQ_FAILED : TQ_OK});
    record.job = executor_.Spawn(
        {.run =
             [this, &record, parks = record.parks](tq_job_t*) mutable {
               ran_.push_back(&record);
               return parks-- > 0 ? TQ_PENDING : record.outcome;
             },
         .done =
             [this, &record](tq_status_t result) {
               EXPECT_TRUE(result != TQ_CANCELLED || ran_.empty());
               record.done = result;
             },
         .priority = record.priority});
    runnable_.emplace(record.priority, &record);
  }

  void Wake(Record& record) {
    tq_job_wake(record.job);
    if (record.expected == TQ_PENDING && !std::exchange(record.queued, true)) {
      runnable_.emplace(record.priority, &record);
    }
  }

  // A spare thread ends the job while the blocker is still running.
  void Cancel(Record& record) {
    record.cancelled = true;
    tq_job_cancel(record.job);
    if (has_spare_thread_ && record.expected == TQ_PENDING) {
      EXPECT_STATUS(record.job.Wait(), TQ_CANCELLED);
    }
  }

  // Each blocker spawns the next, since a job's own spawn is never TQ_FULL.
  tq_status_t SpawnBlocker() {
    return executor_.TrySpawn(
        {.run =
             [this](tq_job_t* self) {
               released_.WaitForCount(started_.Increment() + 1);
               EXPECT_STATUS(SpawnBlocker(), tq_job_cancel_requested(self) != 0
                                                 ? TQ_CLOSED
                                                 : TQ_OK);
               return TQ_OK;
             },
         .priority = INT64_MIN});
  }

  void RunQueuedJobs() {
    released_.Increment();
    started_.WaitForCount(++blocker_count_);
    std::vector<Record*> expected_order;
    for (const auto& [priority, record] : runnable_) {
      if (record->cancelled) continue;
      expected_order.push_back(record);
      record->queued = false;
      record->started = true;
      if (record->parks-- == 0) record->expected = record->outcome;
    }
    EXPECT_TRUE(ran_ == expected_order);
    ran_.clear();
    runnable_.clear();
    CheckResults();
  }

  void CheckResults() {
    uint64_t parked = 0;
    for (Record& record : records_) {
      if (record.expected == TQ_PENDING && record.cancelled) {
        record.expected = TQ_CANCELLED;
      }
      const bool ended = record.expected != TQ_PENDING;
      parked += ended ? 0 : 1;
      EXPECT_STATUS(record.done, record.expected);
      EXPECT_STATUS(tq_job_wait(record.job, 0),
                    ended ? record.expected : TQ_TIMED_OUT);
    }
    if (executor_ == nullptr) return;
    const tq_executor_stats_t stats = executor_.GetStats();
    EXPECT_EQ(stats.queued, 0U);
    EXPECT_EQ(stats.parked, parked);
    EXPECT_EQ(stats.ended, records_.size() - parked + blocker_count_ - 1);
  }

  Choices& choices_;
  const size_t capacity_;
  const bool has_spare_thread_;
  std::deque<Record> records_;
  std::multimap<int64_t, Record*, std::greater<>> runnable_;  // oldest first
  std::vector<Record*> ran_;
  uint64_t blocker_count_ = 0;
  Counter started_;
  Counter released_;
  Executor executor_{{.capacity = capacity_,
                      .threads = 1,
                      .flags = TQ_KEEP_NICE,
                      .max_threads = has_spare_thread_ ? 2U : 1U}};
};

}  // namespace

void RunExecutorProgram(Choices& choices) { ExecutorProgram(choices).Run(); }

}  // namespace takeaway::test
