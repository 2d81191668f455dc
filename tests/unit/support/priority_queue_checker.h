// Applies the operations of a worker and its thieves to a backlog that has
// priorities, and compares each result with a sorted multiset.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_PRIORITY_QUEUE_CHECKER_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_PRIORITY_QUEUE_CHECKER_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "core/containers/priority_queue.h"
#include "tests/unit/support/backlog_fixture.h"
#include "tests/unit/support/pool_exhaustion.h"
#include "tests/unit/support/task_generator.h"

namespace takeaway {

// Each guarantee includes those before it.
enum class Guarantee : uint8_t { kExactlyOnce, kOrder, kStableOrder };

class PriorityQueueChecker {
 public:
  PriorityQueueChecker(const TaskFormat& format, TaskGenerator& generator,
                       Guarantee guarantee, Random& random)
      : has_key_(format.ordering == Ordering::kKey),
        task_size_(format.size),
        guarantee_(guarantee),
        generator_(generator),
        random_(random),
        fixture_(format, random.NextCount(512)),
        backlog_(*fixture_.backlog) {}

  // A LadderQueue partitions any more tasks than this before it sorts them.
  size_t max_sort_count() const {
    return std::min(kMaxSortCount, kMaxBatchBytes / task_size_);
  }

  void RunRandomSteps(int step_count) {
    for (; step_count > 0 && !testing::Test::HasFailure(); --step_count) {
      const size_t percentile = random_.NextInRange(0, 99);
      if (percentile < 25) {
        AddTasks(random_.NextCount(4 * max_sort_count()));
      } else if (percentile < 35) {
        backlog_.Presort();
      } else if (percentile < 70) {
        PopAndRestore();
      } else if (percentile < 90) {
        SplitStealBatch();
      } else if (percentile < 94) {
        AddStolen();
      } else if (percentile < 96) {
        cutoff_.reset();
        backlog_.AddLocal(backlog_.TakeUnsorted());
      } else if (percentile < 99) {
        ChangeCutoff();
      } else if (random_.IsOneIn(3)) {
        cutoff_.reset();
        ExpectQueued(fixture_.TakeAll());
        EXPECT_TRUE(model_.empty());
      }
      EXPECT_EQ(backlog_.bytes(), model_.size() * task_size_);
    }
  }

  void RunWithExhaustedPool() {
    for (const size_t spare_chunk_count : {0, 1, 3, 20}) {
      AddTasks(4 * max_sort_count());
      const ScopedPoolExhaustion exhaustion(fixture_.pool, fixture_.cache,
                                            spare_chunk_count);
      RunRandomSteps(20);
      if (spare_chunk_count == 1) PopAll();
    }
  }

  void AddTasks(size_t count) {
    TaskList list = fixture_.MakeList(generator_.Generate(count, random_));
    InsertIntoModel(ReadTasks(list), /*as_oldest=*/false);
    if (random_.IsOneIn(2)) {
      backlog_.AddLocal(std::move(list));
    } else {
      backlog_.AddInjected(std::move(list));
    }
  }

  TaskBytes PopTasks(size_t max_count) {
    TaskBytes popped(max_count * task_size_, '\0');
    const size_t min_bytes = random_.NextInRange(1, max_count) * task_size_;
    popped.resize(backlog_.PopBetween(popped.data(), min_bytes, popped.size()));
    ExpectBest(popped);
    if (guarantee_ != Guarantee::kExactlyOnce) {
      for (const auto task : SplitTasks(popped, task_size_)) {
        EXPECT_FALSE(IsPastCutoff(generator_.GetReferenceRank(task.data())));
      }
      EXPECT_TRUE(!popped.empty() || model_.empty() ||
                  IsPastCutoff(model_.begin()->rank));
    }
    const TaskBytes dropped = fixture_.PopPastCutoff();
    ExpectPastCutoff(dropped);
    EXPECT_TRUE(!popped.empty() || !dropped.empty() || model_.empty());
    return popped;
  }

  void PopAll() {
    while (!model_.empty() && !testing::Test::HasFailure()) {
      PopTasks(fixture_.max_pop_count);
    }
    EXPECT_EQ(backlog_.bytes(), 0U);
  }

 private:
  struct Entry {
    bool operator<(const Entry& other) const {
      return std::tie(rank, sequence_number, task) <
             std::tie(other.rank, other.sequence_number, other.task);
    }

    ReferenceRank rank;
    int64_t sequence_number;  // Orders equal ranks. 0 without kStableOrder.
    TaskBytes task;
  };

  size_t ChooseBatchCount() {
    return random_.NextCount(fixture_.max_pop_count);
  }

  bool IsPastCutoff(ReferenceRank rank) const {
    return cutoff_ && rank >= *cutoff_;
  }

  void InsertIntoModel(const TaskBytes& tasks, bool as_oldest) {
    const TaskBytes ordered =
        as_oldest ? ReverseTaskOrder(tasks, task_size_) : tasks;
    for (const auto task : SplitTasks(ordered, task_size_)) {
      if (guarantee_ == Guarantee::kStableOrder) ++insert_count_;
      model_.insert({generator_.GetReferenceRank(task.data()),
                     as_oldest ? -insert_count_ : insert_count_,
                     TaskBytes(task)});
    }
  }

  // Each Expect function also removes `tasks` from the model.
  void ExpectBest(const TaskBytes& tasks) {
    if (guarantee_ == Guarantee::kExactlyOnce) return ExpectQueued(tasks);
    for (const auto task : SplitTasks(tasks, task_size_)) {
      ASSERT_FALSE(model_.empty());
      const Entry& best = *model_.begin();
      ASSERT_EQ(generator_.GetReferenceRank(task.data()), best.rank);
      ASSERT_TRUE(
          model_.extract({best.rank, best.sequence_number, TaskBytes(task)}))
          << "the task is not the oldest of its rank";
    }
  }

  void ExpectQueued(const TaskBytes& tasks) {
    const int64_t min_sequence_number =
        guarantee_ == Guarantee::kStableOrder ? INT64_MIN : 0;
    for (const auto task : SplitTasks(tasks, task_size_)) {
      auto entry = model_.lower_bound({generator_.GetReferenceRank(task.data()),
                                       min_sequence_number, TaskBytes(task)});
      while (entry != model_.end() && entry->task != task) ++entry;
      ASSERT_TRUE(entry != model_.end()) << "the task was not queued";
      model_.erase(entry);
    }
  }

  void ExpectPastCutoff(const TaskBytes& tasks) {
    for (const auto task : SplitTasks(tasks, task_size_)) {
      EXPECT_TRUE(IsPastCutoff(generator_.GetReferenceRank(task.data())));
    }
    ExpectQueued(tasks);
  }

  // Simulates a batch that receives pushes and is only partly run.
  void PopAndRestore() {
    TaskBytes batch = PopTasks(ChooseBatchCount());
    if (batch.empty() || random_.IsOneIn(2)) return;
    batch += generator_.Generate(ChooseBatchCount(), random_);
    batch = generator_.SortStably(batch);
    batch.erase(0, task_size_ * random_.NextCount(batch.size() / task_size_));
    if (backlog_.Restore(batch)) {
      InsertIntoModel(batch, /*as_oldest=*/true);
    } else {
      EXPECT_TRUE(ScopedPoolExhaustion::is_active());
    }
  }

  void SplitStealBatch() {
    const char* const best = backlog_.PeekBest();
    if (guarantee_ != Guarantee::kExactlyOnce) {
      ASSERT_EQ(best == nullptr, model_.empty());
      ASSERT_TRUE(best == nullptr ||
                  generator_.GetReferenceRank(best) == model_.begin()->rank);
    }
    StealBatch batch =
        backlog_.SplitStealBatch(ChooseBatchCount() * task_size_);
    const TaskBytes tasks = ReadTasks(batch.tasks);
    EXPECT_TRUE(ScopedPoolExhaustion::is_active() ||
                tasks.empty() == model_.empty());
    ExpectBest(tasks);
    if (random_.IsOneIn(3)) return batch.tasks.Clear(fixture_.cache);
    InsertIntoModel(tasks, /*as_oldest=*/true);
    backlog_.RestoreStealBatch(std::move(batch));
  }

  // The order of stolen tasks among equal ranks is unspecified.
  void AddStolen() {
    if (guarantee_ == Guarantee::kStableOrder) return;
    TaskList list = fixture_.MakeList(generator_.SortStably(
        generator_.Generate(ChooseBatchCount(), random_)));
    InsertIntoModel(ReadTasks(list), /*as_oldest=*/true);
    backlog_.AddStolen(std::move(list));
  }

  void ChangeCutoff() {
    if (!has_key_) return;
    std::optional<Rank> rank;
    cutoff_.reset();
    if (!model_.empty() && !random_.IsOneIn(3)) {
      const Entry& bound =
          *std::prev(model_.end(), random_.NextCount(model_.size()));
      rank = generator_.key().GetRank(bound.task.data());
      cutoff_ = bound.rank;
    }
    ExpectPastCutoff(fixture_.ConsumeList(backlog_.ApplyCutoff(rank)));
  }

  const bool has_key_;
  const size_t task_size_;
  const Guarantee guarantee_;
  TaskGenerator& generator_;
  Random& random_;
  BacklogFixture fixture_;
  Backlog& backlog_;
  std::multiset<Entry> model_;
  int64_t insert_count_ = 0;
  std::optional<ReferenceRank> cutoff_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_PRIORITY_QUEUE_CHECKER_H_
