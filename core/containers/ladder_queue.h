// A ladder queue: keyed tasks in a hierarchy of buckets, which are sorted only
// when they are about to be popped. It is the store of a PriorityQueue.
//
// A rung divides a range of ranks into buckets of equal width, and has an
// overflow bucket for all higher ranks. `rungs_` holds consecutive ranges, from
// the outermost rung, which has the worst tasks, to the innermost. A task
// belongs to the first rung whose `min_rank` it reaches. Tasks below every
// `min_rank` are in the unsorted list `bottom_`.
//
// PopSorted moves the first buckets of the innermost rung to `bottom_`, and
// sorts that. If `bottom_` is too large for one sort, it is split into a new
// innermost rung instead. Each split narrows the range, so the width of the key
// bounds the number of times that a task is copied. Every operation keeps tasks
// of equal rank in FIFO order.
#ifndef TAKEAWAY_CORE_CONTAINERS_LADDER_QUEUE_H_
#define TAKEAWAY_CORE_CONTAINERS_LADDER_QUEUE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "core/base/allocation.h"
#include "core/base/tuning.h"
#include "core/containers/priority.h"
#include "core/containers/simd/key_kernels.h"
#include "core/containers/task_list.h"

namespace takeaway {

class LadderQueue {
 public:
  using Priority = Key;

  static constexpr size_t kMaxRungCount =
      Tune<size_t>(16, {.stress = 4, .model = 2});

  // `max_pop_count` bounds the `max_count` of PopSorted.
  LadderQueue(Key key, size_t max_pop_count, ChunkCache& cache);

  size_t bytes() const { return bytes_; }
  void Add(TaskList tasks);
  // Does the slow part of the next PopSorted early.
  void Presort();

  // Returns false only if no task in the queue precedes `task`, or if exhausted
  // memory has degraded the order.
  bool MayPrecede(const char* task) const;
  // Moves the best tasks to `out`, sorted, and returns their number. It is from
  // 1 to `max_count`, and reaches `preferred_count` if that is cheap. The queue
  // must not be empty.
  size_t PopSorted(char* out, size_t preferred_count, size_t max_count);
  // Takes back the longest suffix of the sorted `tasks` that memory allows, as
  // the oldest of their ranks. Returns its size in bytes.
  size_t RestoreSuffix(TaskSpan tasks);

  // Removes and returns every task, in no particular order.
  TaskList TakeAll();
  // Removes and returns those tasks of rank `cutoff` or worse that are cheap to
  // find.
  TaskList ApplyCutoff(std::optional<Rank> cutoff);

 private:
  static constexpr size_t kMaxBucketCount = 256;

  // Its `min_rank` is the lowest rank of `buckets[first_index]`.
  struct Rung : BucketLayout {
    size_t first_index;  // The buckets before this one have been consumed.
    // The size at creation, which estimates the cost of splitting it again.
    size_t initial_bytes;
    // `buckets[overflow_index]` is the overflow bucket. The last element is
    // empty except during Partition.
    std::array<TaskList, kMaxBucketCount + 2> buckets;
  };

  TaskList& FindBucket(Rank rank);
  RankRange FindRankRange(const TaskList& tasks) const;
  void DistributeToRungs(TaskList tasks);
  TaskList Partition(TaskList tasks, const BucketLayout& layout,
                     std::span<TaskList> buckets);
  size_t CopyToBuckets(TaskSpan tasks, const uint32_t* bucket_indexes,
                       TaskList* buckets);

  bool RefillBottom(size_t preferred_bytes, size_t max_bytes);
  bool SpawnRung(bool is_unbounded);
  void CollapseSmallestRung();
  void DrainBuckets(Rung& rung, size_t first_index, TaskList& out);
  void FilterBucket(TaskList& bucket, Rank cutoff, TaskList& removed);

  const Key key_;
  const size_t task_size_;
  const size_t max_pop_count_;
  ChunkCache& cache_;
  const KeyKernels kernels_ = KeyKernels::GetSupported().front();
  AlignedBuffer sort_buffer_;

  size_t bytes_ = 0;
  TaskList bottom_;
  // Outermost first. Those from `rung_count_` on are empty, and kept for reuse.
  std::array<std::unique_ptr<Rung>, kMaxRungCount> rungs_;
  size_t rung_count_ = 0;

  // Tasks that could not be copied to a bucket because memory was exhausted.
  // Presort retries them, and PopSorted returns them last.
  TaskList unbucketed_;
  // Whether exhausted memory has made PopSorted give up the exact order since
  // the last Presort.
  bool is_order_degraded_ = false;

  // These amortise the cost of ApplyCutoff over the bytes added and popped.
  bool has_cutoff_ = false;
  size_t bytes_since_sweep_ = 0;
  size_t bytes_since_filter_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_LADDER_QUEUE_H_
