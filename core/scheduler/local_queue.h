// A worker's private tasks, in three parts:
//
//   batch_        the next tasks to run, contiguous and in order
//   push_buffer_  tasks pushed since the last refresh, oldest first
//   backlog_      the rest, sorted only as far as needed
//
// It is sequential. WorkerSlot's lock admits one thread at a time.
#ifndef TAKEAWAY_CORE_SCHEDULER_LOCAL_QUEUE_H_
#define TAKEAWAY_CORE_SCHEDULER_LOCAL_QUEUE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "core/base/allocation.h"
#include "core/containers/backlog.h"
#include "core/scheduler/batch.h"
#include "core/scheduler/drop_list.h"
#include "core/scheduler/ordering_policy.h"
#include "core/scheduler/task_grouper.h"
#include "core/sync/atomic.h"

namespace takeaway {

class LocalQueue {
 public:
  LocalQueue(const OrderingPolicy& ordering, ChunkPool& pool);

  size_t task_size() const { return format_.size; }
  size_t CountTasks() const { return GetTotalBytes() / format_.size; }
  bool empty() const { return GetTotalBytes() == 0; }
  bool has_batch() const { return !batch_.empty(); }
  Backlog& backlog() { return *backlog_; }
  ChunkCache& chunk_cache() { return cache_; }

  // ---- For each task ----

  // The common case of Push, with no call. Returns false if it did nothing.
  template <PushRule kRule, typename Size>
  [[gnu::always_inline]] bool TryPush(Size size, const char* task) {
    race_check_.RecordAccess();
    if constexpr (kRule == PushRule::kFront) {
      if (batch_.full()) [[unlikely]] {
        return false;
      }
      size.Copy(batch_.ExtendFront(size.bytes()), task);
      return true;
    }
    if (kRule == PushRule::kByKey && format_.key.GetRank(task) < rank_bound_) {
      return false;
    }
    if (kRule == PushRule::kByComparator && comparison_budget_ != 0)
      return false;
    if (!push_buffer_.has_spare_bytes()) return false;
    size.Copy(push_buffer_.Extend(size.bytes()), task);
    return true;
  }

  // Returns false, adding nothing, if memory is exhausted.
  template <PushRule kRule, typename Size>
  bool Push(Size size, const char* tasks, size_t count);

  // Both need has_batch(). PopSpan returns the number of tasks, all of one
  // group.
  template <typename Size>
  [[gnu::always_inline]] void Pop(Size size, char* out) {
    race_check_.RecordAccess();
    size.Copy(out, batch_.PopFront(size.bytes()));
  }
  size_t PopSpan(char* out, size_t max_count);

  // ---- For each refresh ----

  // Moves the batch and the push buffer to the backlog. A grouped batch stays
  // unless `regroup`, so that its last group is not postponed for ever.
  void FlushToBacklog(bool regroup);
  void FlushPushes();
  // Removes the push buffer if it holds more than `max_bytes`.
  TaskList TakeOverflow(size_t max_bytes);
  // Moves `min_count` to `max_count` tasks to the batch, if that is empty.
  void FillBatch(size_t min_count, size_t max_count);
  // If a small batch is all there is, lets every push join it.
  void OpenBatchIfBacklogIsEmpty();
  // With a key: the ranks of the middle and last tasks of the batch. The first
  // half is no guide to the backlog, since it may hold outliers.
  RankRange GetSecondHalfRanks() const;

  // ---- Moving tasks between workers ----

  void AddInjected(TaskList tasks);
  void AddStolen(TaskList tasks);
  StealBatch SplitStealBatch(size_t max_count);
  void RestoreStealBatch(StealBatch batch);
  // Removes about `count` tasks, spread evenly over the backlog.
  TaskList SplitEvenly(size_t count);
  // Moves one task of `victim` to this empty queue, without allocating.
  void TakeOneFrom(LocalQueue& victim);

  // ---- Removing tasks that will not run ----

  // Removes most of the tasks that match; it may miss the sorted ones.
  void RemoveIf(TaskPredicate predicate);
  // ApplyCutoff removes most tasks past `cutoff`. After FillBatch and
  // SplitStealBatch, DropPastCutoff removes those at which they stopped.
  void ApplyCutoff(std::optional<Rank> cutoff, DropList& drop_list);
  void DropPastCutoff(DropList& drop_list);
  // Removes at least one task if there is any, and most if there are many.
  void DropTasks(DropList& drop_list);

  // ---- The count against a capacity ----

  // Tasks that arrive or leave in a list stay counted. Pushes and pops are
  // counted in bulk: SyncCount counts all but `excluded_count` of the tasks
  // here, and returns the change.
  int64_t SyncCount(size_t excluded_count);
  void CountPushes(size_t count) {
    counted_tasks_ += static_cast<int64_t>(count);
  }

 private:
  // A batch of up to this many tasks may take every push.
  static constexpr size_t kOpenBatchCount =
      Tune<size_t>(32, {.stress = 2, .model = 2});

  size_t GetTotalBytes() const {
    return batch_.tasks().size() + push_buffer_.bytes() + backlog_->bytes();
  }
  int64_t CountTasksIn(const TaskList& list) const {
    return static_cast<int64_t>(list.bytes() / format_.size);
  }
  char* batch_origin() const { return buffer_.data() + headroom_bytes_; }
  bool SpillBatch();
  bool SpillAndPushFront(const char* tasks, size_t count);
  void CloseBatch();

  bool ShouldJoinBatch(const char* task) {
    if (is_batch_open_) return true;
    if (comparison_budget_ == 0 || batch_.empty()) return false;
    const bool precedes = Precedes(format_.comparator, task,
                                   GetEnd(batch_.tasks()) - format_.size);
    comparison_budget_ = precedes ? SIZE_MAX : comparison_budget_ - 1;
    return precedes;
  }

  template <typename Size, typename Priority>
  void PushIntoBatch(Size size, const Priority& priority, const char* task) {
    if (!batch_.full()) {
      batch_.Insert(size, priority, task);
      return;
    }
    SpillBatch();
    PushIntoBuffer(size, task);
  }

  // The caller has reserved the memory.
  template <typename Size>
  void PushIntoBuffer(Size size, const char* task) {
    push_buffer_.EnsureSpareBytes(cache_);
    size.Copy(push_buffer_.Extend(size.bytes()), task);
  }

  // The fields that each task uses come first.
  Batch batch_;
  // With a key: a push with a lower rank joins the batch. No task outside the
  // batch has one.
  Rank rank_bound_ = 0;
  // With a comparator: how many more pushes are compared with the batch.
  size_t comparison_budget_ = 0;
  TaskList push_buffer_;
  const TaskFormat format_;
  bool is_batch_open_ = false;
  [[no_unique_address]] RaceCheck race_check_;

  const PushRule push_rule_;
  const bool is_only_worker_;  // so its order is exact
  const size_t max_batch_count_;
  // The start of `buffer_`, into which the batch grows.
  const size_t headroom_bytes_;
  const AlignedBuffer buffer_;
  ChunkCache cache_;
  const std::unique_ptr<Backlog> backlog_;
  std::optional<TaskGrouper> grouper_;
  std::optional<Rank> cutoff_;
  int64_t counted_tasks_ = 0;
};

template <PushRule kRule, typename Size>
[[gnu::always_inline]] inline bool LocalQueue::Push(Size size,
                                                    const char* tasks,
                                                    size_t count) {
  race_check_.RecordAccess();
  const TaskSpan span(tasks, count * size.bytes());
  if constexpr (kRule == PushRule::kFront) {
    if (span.size() > batch_.spare_bytes())
      return SpillAndPushFront(tasks, count);
    CopyReversed(size, batch_.ExtendFront(span.size()), tasks, count);
    return true;
  }
  // When the batch is empty, the next take sorts these with the backlog.
  if (kRule == PushRule::kBack ||
      (batch_.empty() && (count > 2 || !is_batch_open_))) {
    if (kRule != PushRule::kBack) CloseBatch();
    return push_buffer_.PushBack(span, cache_);
  }
  if (!cache_.ReserveFor(span.size(), push_buffer_.spare_bytes())) return false;
  for (const char* task = tasks; task != GetEnd(span); task += size.bytes()) {
    if constexpr (kRule == PushRule::kByKey) {
      if (format_.key.GetRank(task) < rank_bound_) {
        PushIntoBatch(size, format_.key, task);
      } else {
        PushIntoBuffer(size, task);
      }
    } else {
      // The comparator is promised aligned tasks.
      alignas(16) char copy[kMaxTaskSize];
      size.Copy(copy, task);
      if (ShouldJoinBatch(copy)) {
        PushIntoBatch(size, format_.comparator, copy);
      } else {
        PushIntoBuffer(size, copy);
      }
    }
  }
  return true;
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_LOCAL_QUEUE_H_
