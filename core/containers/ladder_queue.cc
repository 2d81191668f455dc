#include "core/containers/ladder_queue.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "core/base/compiler.h"
#include "core/containers/task_size.h"

namespace takeaway {
namespace {

// SpawnRung chooses the number of buckets for this many tasks in each.
constexpr size_t kTargetTasksPerBucket = 32;
constexpr size_t kMinBucketCount = 4;
// Later pushes will exceed the present range of an unbounded rung, so that
// range gets at most this many buckets, and the others cover higher ranks.
constexpr size_t kMaxInitialBucketCount = 64;
// The number of tasks for which Partition computes bucket indexes at once.
constexpr size_t kPartitionBlockCount = 256;

}  // namespace

LadderQueue::LadderQueue(Key key, size_t max_pop_count, ChunkCache& cache)
    : key_(key),
      task_size_(cache.task_size()),
      max_pop_count_(max_pop_count),
      cache_(cache),
      sort_buffer_(max_pop_count * task_size_) {
  assert(max_pop_count <= KeyKernels::kMaxSortCount);
}

inline TaskList& LadderQueue::FindBucket(Rank rank) {
  for (size_t i = 0; i < rung_count_; ++i) {
    Rung& rung = *rungs_[i];
    if (rank >= rung.min_rank) return rung.buckets[rung.GetIndex(rank)];
  }
  return bottom_;
}

RankRange LadderQueue::FindRankRange(const TaskList& tasks) const {
  RankRange range;
  tasks.ForEachSpan([&](TaskSpan span) {
    range.Include(kernels_.find_rank_range(key_, task_size_, span));
  });
  return range;
}

// Appends each task to its element of `buckets`, and returns the tasks below
// `layout.min_rank`, for which it borrows the last element. If memory is
// exhausted, the remaining tasks go to `unbucketed_`.
TaskList LadderQueue::Partition(TaskList tasks, const BucketLayout& layout,
                                std::span<TaskList> buckets) {
  const auto underflow_index = static_cast<uint32_t>(buckets.size() - 1);
  assert(layout.overflow_index < underflow_index && buckets.back().empty());
  std::array<uint32_t, kPartitionBlockCount> bucket_indexes;
  while (!tasks.empty()) {
    const TaskSpan block =
        TakeFront(tasks.front_span(), kPartitionBlockCount * task_size_);
    kernels_.compute_bucket_indexes(key_, task_size_, block, layout,
                                    underflow_index, bucket_indexes.data());
    const size_t copied_bytes =
        CopyToBuckets(block, bucket_indexes.data(), buckets.data());
    tasks.SkipFront(copied_bytes, cache_);
    if (copied_bytes != block.size()) break;
  }
  unbucketed_.Append(std::move(tasks), cache_);
  return std::move(buckets.back());
}

// Returns the bytes copied, which is all of `tasks` unless memory is exhausted.
// It computes every destination before the first copy, so that loading a
// bucket's write pointer never waits for the store of the previous task.
size_t LadderQueue::CopyToBuckets(TaskSpan tasks,
                                  const uint32_t* bucket_indexes,
                                  TaskList* buckets) {
  return DispatchOnSize(task_size_, [=, this](auto size) {
    std::array<char*, kPartitionBlockCount> destinations;
    const size_t task_count = tasks.size() / size.bytes();
    size_t copy_count = 0;
#pragma GCC unroll 4
    for (; copy_count < task_count; ++copy_count) {
      TaskList& bucket = buckets[bucket_indexes[copy_count]];
      if (!bucket.EnsureSpareBytes(cache_)) [[unlikely]] {
        break;
      }
      destinations[copy_count] = bucket.Extend(size.bytes());
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < copy_count; ++i) {
      PrefetchForWrite(destinations[i] + 2 * kCacheLineBytes);
      size.Copy(destinations[i], tasks.data() + i * size.bytes());
    }
    return copy_count * size.bytes();
  });
}

void LadderQueue::DistributeToRungs(TaskList tasks) {
  Rank max_rank = kWorstRank;
  for (size_t i = 0; i < rung_count_ && !tasks.empty(); ++i) {
    Rung& rung = *rungs_[i];
    if (max_rank < rung.min_rank) continue;
    tasks = Partition(std::move(tasks), rung, rung.buckets);
    // Without `max_rank`, decreasing ranks would be copied at every rung.
    if (i + 2 < rung_count_) max_rank = FindRankRange(tasks).high;
  }
  bottom_.Append(std::move(tasks), cache_);
}

void LadderQueue::Add(TaskList tasks) {
  bytes_ += tasks.bytes();
  bytes_since_sweep_ += tasks.bytes();
  DistributeToRungs(std::move(tasks));
}

void LadderQueue::Presort() {
  is_order_degraded_ = false;
  if (!unbucketed_.empty()) DistributeToRungs(std::move(unbucketed_));
  if (rung_count_ == 0 && bottom_.bytes() > max_pop_count_ * task_size_) {
    SpawnRung(/*is_unbounded=*/true);
  }
}

bool LadderQueue::MayPrecede(const char* task) const {
  if (is_order_degraded_) return false;
  if (!bottom_.empty()) return true;
  const Rank rank = key_.GetRank(task);
  return std::any_of(
      rungs_.begin(), rungs_.begin() + rung_count_,
      [rank](const auto& rung) { return rung->min_rank < rank; });
}

// Moves the first buckets of the innermost rung to `bottom_`, until that has
// `preferred_bytes`. Only a single bucket may take it past `max_bytes`. Returns
// true if it reached the overflow bucket, and so removed the rung.
bool LadderQueue::RefillBottom(size_t preferred_bytes, size_t max_bytes) {
  assert(rung_count_ > 0);
  Rung& rung = *rungs_[rung_count_ - 1];
  for (size_t index = rung.first_index; index <= rung.overflow_index; ++index) {
    TaskList& bucket = rung.buckets[index];
    if (bucket.empty()) continue;
    const bool exceeds_max = bottom_.bytes() + bucket.bytes() > max_bytes;
    if (exceeds_max && !bottom_.empty()) return false;
    if (index == rung.overflow_index) break;

    rung.first_index = index;
    rung.min_rank = rung.base_rank + (Rank{index} << rung.width_log2);
    if (exceeds_max && rung.width_log2 == 0) {
      // The bucket holds a single rank, so it is already sorted.
      bottom_ = bucket.SplitFront(max_bytes, cache_);
      if (bottom_.empty()) {
        // Memory is exhausted. A whole chunk may exceed `max_bytes`, and
        // without the flag PopSorted would split it again without end.
        bottom_ = bucket.SplitChunks(1);
        is_order_degraded_ = true;
      }
      return false;
    }
    bottom_.Append(std::move(bucket), cache_);
    ++rung.first_index;
    rung.min_rank += Rank{1} << rung.width_log2;
    // No rank follows this bucket, and `min_rank` may have wrapped to 0.
    if (rung.min_rank - 1 == key_.max_rank()) break;
    if (bottom_.bytes() >= preferred_bytes) return false;
  }
  bottom_.Append(std::move(rung.buckets[rung.overflow_index]), cache_);
  --rung_count_;
  return true;
}

// Splits `bottom_` into a new innermost rung. `is_unbounded` means that its
// tasks did not come from a bucket of fixed width, so later pushes may have
// higher ranks. Returns false if memory is exhausted.
bool LadderQueue::SpawnRung(bool is_unbounded) {
  assert(!bottom_.empty());
  if (rung_count_ == rungs_.size()) CollapseSmallestRung();
  std::unique_ptr<Rung>& slot = rungs_[rung_count_];
  if (slot == nullptr) slot = TryMakeUnique<Rung>();
  if (slot == nullptr) return false;
  Rung& rung = *slot;
  ++rung_count_;
  assert(std::ranges::all_of(rung.buckets, &TaskList::empty));

  const auto [low, high] = FindRankRange(bottom_);
  const size_t bucket_count = std::clamp(
      std::bit_ceil(bottom_.bytes() / task_size_ / kTargetTasksPerBucket),
      kMinBucketCount, is_unbounded ? kMaxInitialBucketCount : kMaxBucketCount);
  uint32_t width_log2 = 0;
  while ((high >> width_log2) - (low >> width_log2) >= bucket_count) {
    ++width_log2;
  }

  // With aligned bounds, workers that have similar backlogs spawn rungs at the
  // same ranks, so none runs far ahead while another is partitioning.
  rung.min_rank = rung.base_rank = low >> width_log2 << width_log2;
  rung.width_log2 = width_log2;
  rung.overflow_index =
      static_cast<uint32_t>(is_unbounded ? kMaxBucketCount : bucket_count);
  rung.first_index = 0;
  rung.initial_bytes = bottom_.bytes();
  if (low == high) {
    rung.buckets[0] = std::move(bottom_);
  } else {
    // No task is below `min_rank`, so the result is empty.
    Partition(std::move(bottom_), rung, rung.buckets);
  }
  return true;
}

// Frees an element of `rungs_`, which steadily decreasing ranks would exhaust.
// The tasks of a rung are worse than those of the next inner rung, so they can
// move to that rung's overflow bucket.
void LadderQueue::CollapseSmallestRung() {
  assert(rung_count_ == rungs_.size());
  const auto smallest = std::ranges::min_element(
      rungs_.begin(), rungs_.end() - 1, {}, &Rung::initial_bytes);
  Rung& outer = *smallest[0];
  Rung& inner = *smallest[1];
  // The last buckets of `inner` may overlap the range of `outer`.
  const size_t overflow_index = inner.GetIndex(outer.min_rank);
  TaskList overflow;
  DrainBuckets(inner, overflow_index, overflow);
  DrainBuckets(outer, outer.first_index, overflow);
  inner.overflow_index = static_cast<uint32_t>(overflow_index);
  inner.min_rank = std::min(inner.min_rank, outer.min_rank);
  inner.first_index = std::min(inner.first_index, overflow_index);
  inner.buckets[overflow_index] = std::move(overflow);
  inner.initial_bytes += outer.initial_bytes;
  std::rotate(smallest, smallest + 1, rungs_.end());
  --rung_count_;
}

// Appends to `out` the buckets from `first_index` through the overflow bucket.
void LadderQueue::DrainBuckets(Rung& rung, size_t first_index, TaskList& out) {
  for (size_t index = first_index; index <= rung.overflow_index; ++index) {
    out.Append(std::move(rung.buckets[index]), cache_);
  }
}

size_t LadderQueue::PopSorted(char* out, size_t preferred_count,
                              size_t max_count) {
  assert(bytes_ > 0 && 0 < max_count && max_count <= max_pop_count_);
  const size_t preferred_bytes = preferred_count * task_size_;
  const size_t max_bytes = max_count * task_size_;
  bool is_unbounded = true;
  if (rung_count_ > 0 && bottom_.bytes() < preferred_bytes) {
    is_unbounded = RefillBottom(preferred_bytes, max_bytes);
  }
  while (bottom_.empty() || bottom_.bytes() > max_bytes) {
    if (!bottom_.empty()) {
      if (is_order_degraded_ || !SpawnRung(is_unbounded)) break;
    } else if (rung_count_ > 0) {
      is_unbounded =
          RefillBottom(std::max(preferred_bytes, task_size_), max_bytes);
    } else {
      assert(unbucketed_.bytes() == bytes_);
      bottom_ = std::move(unbucketed_);
      is_order_degraded_ = true;
    }
  }
  if (bottom_.bytes() > max_bytes) is_order_degraded_ = true;
  const size_t bytes = bottom_.PopFront(sort_buffer_.data(), max_bytes, cache_);
  bytes_ -= bytes;
  bytes_since_sweep_ += bytes;
  kernels_.sort(key_, task_size_, {sort_buffer_.data(), bytes}, out);
  return bytes / task_size_;
}

size_t LadderQueue::RestoreSuffix(TaskSpan tasks) {
  size_t bytes = 0;
  for (; bytes < tasks.size(); bytes += task_size_) {
    const TaskSpan task = tasks.last(bytes + task_size_).first(task_size_);
    if (!FindBucket(key_.GetRank(task.data())).PushFront(task, cache_)) break;
  }
  bytes_ += bytes;
  return bytes;
}

TaskList LadderQueue::TakeAll() {
  TaskList tasks = std::move(bottom_);
  tasks.Append(std::move(unbucketed_), cache_);
  for (; rung_count_ > 0; --rung_count_) {
    DrainBuckets(*rungs_[rung_count_ - 1], 0, tasks);
  }
  assert(tasks.bytes() == bytes_);
  bytes_ = 0;
  return tasks;
}

// Moves the tasks of rank `cutoff` or worse from `bucket` to `removed`.
void LadderQueue::FilterBucket(TaskList& bucket, Rank cutoff,
                               TaskList& removed) {
  // This layout has only an overflow bucket, which starts at `cutoff`.
  const BucketLayout layout = {.min_rank = cutoff, .base_rank = cutoff};
  std::array<TaskList, 2> buckets;
  bucket = Partition(std::move(bucket), layout, buckets);
  removed.Append(std::move(buckets[0]), cache_);
}

// There are two steps. The sweep visits every bucket, and removes those that
// are wholly past `cutoff`. The filter reads every task of the bucket that
// contains `cutoff`. Except for a first cutoff, each step runs only after a
// proportional number of bytes has been added or popped.
TaskList LadderQueue::ApplyCutoff(std::optional<Rank> cutoff) {
  TaskList removed;
  const bool is_first = !std::exchange(has_cutoff_, cutoff.has_value());
  if (!cutoff ||
      (!is_first && bytes_since_sweep_ < kMaxBucketCount * task_size_)) {
    return removed;
  }
  TaskList& boundary_bucket = FindBucket(*cutoff);
  for (size_t i = 0; i < rung_count_; ++i) {
    Rung& rung = *rungs_[i];
    if (*cutoff >= rung.min_rank) {
      DrainBuckets(rung, rung.GetIndex(*cutoff) + 1, removed);
      break;
    }
    DrainBuckets(rung, rung.first_index, removed);
  }
  bytes_since_filter_ += std::exchange(bytes_since_sweep_, 0);
  if (is_first || bytes_since_filter_ >= boundary_bucket.bytes() / 2) {
    bytes_since_filter_ = 0;
    FilterBucket(boundary_bucket, *cutoff, removed);
  }
  bytes_ -= removed.bytes();
  return removed;
}

}  // namespace takeaway
