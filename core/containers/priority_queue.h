// The backlog for Ordering::kKey and Ordering::kComparator. It has two levels:
// `front_` is a short sorted array from which tasks are popped, and `store_`
// holds the other tasks and sorts them lazily.
//
// New tasks go to `store_`, so it may hold tasks that precede some of `front_`.
// Before tasks are read from `front_`, RefillFront merges the best tasks of
// `store_` into it. A task in `front_` is older than any task of equal priority
// in `store_`, so that merge keeps equal keys in FIFO order.
#ifndef TAKEAWAY_CORE_CONTAINERS_PRIORITY_QUEUE_H_
#define TAKEAWAY_CORE_CONTAINERS_PRIORITY_QUEUE_H_

#include <algorithm>
#include <cassert>
#include <concepts>
#include <cstring>
#include <optional>
#include <utility>

#include "core/base/allocation.h"
#include "core/base/tuning.h"
#include "core/containers/backlog.h"
#include "core/containers/merge.h"

namespace takeaway {

// The number of tasks that one refill may sort follows the size of the recent
// pops, between these bounds.
inline constexpr size_t kMinSortCount =
    Tune<size_t>(64, {.stress = 4, .model = 4});
inline constexpr size_t kMaxSortCount =
    Tune<size_t>(256, {.stress = 16, .model = 8});

// `Store` is LadderQueue or MergeQueue.
template <typename Store>
class PriorityQueue final : public Backlog {
 public:
  using Priority = Store::Priority;

  PriorityQueue(const Priority& priority, size_t max_pop_count,
                size_t max_restore_count, ChunkCache& cache)
      : priority_(priority),
        cache_(cache),
        task_size_(cache.task_size()),
        max_refill_count_(
            std::clamp<size_t>(kMaxBatchBytes / task_size_, 2, kMaxSortCount)),
        input_capacity_(std::max(max_pop_count, max_refill_count_) *
                        task_size_),
        front_capacity_(
            (2 * max_pop_count + 3 * max_refill_count_ + max_restore_count) *
            task_size_),
        front_buffer_(front_capacity_),
        merge_buffer_(front_capacity_),
        input_buffer_(input_capacity_),
        store_(priority, max_refill_count_, cache) {
    front_ = {front_buffer_.data(), 0};
  }

  size_t bytes() const override { return front_.size() + store_.bytes(); }

  void AddLocal(TaskList tasks) override { store_.Add(std::move(tasks)); }

  // Stolen tasks are already sorted, so they bypass `store_` if they fit.
  void AddStolen(TaskList tasks) override {
    if (tasks.bytes() > std::min(input_capacity_, front_spare_bytes())) {
      AddLocal(std::move(tasks));
      return;
    }
    char* const input = input_buffer_.data();
    Restore({input, tasks.PopFront(input, input_capacity_, cache_)});
  }

  void Presort() override { store_.Presort(); }

  size_t Pop(char* out, size_t max_bytes) override {
    return PopBetween(out, max_bytes, max_bytes);
  }

  // A LadderQueue refills `front_` with whole buckets. Popping all of `front_`,
  // rather than an exact size, saves the next refill a merge.
  size_t PopBetween(char* out, size_t min_bytes, size_t max_bytes) override {
    assert(task_size_ <= min_bytes && min_bytes <= max_bytes);
    recent_pop_bytes_ = std::max(
        max_bytes, recent_pop_bytes_ / task_size_ * 7 / 8 * task_size_);
    size_t bytes = kHasKey ? min_bytes : max_bytes;
    RefillFront(bytes);
    const size_t available_bytes = std::min(max_bytes, front_.size());
    if (available_bytes > bytes &&
        (store_.bytes() == 0 ||
         !store_.MayPrecede(&front_[available_bytes - task_size_]))) {
      bytes = available_bytes;
    }
    bytes = std::min(bytes, CountBytesBeforeCutoff());
    std::memcpy(out, front_.data(), bytes);
    front_ = front_.subspan(bytes);
    return bytes;
  }

  bool Restore(TaskSpan tasks) override {
    if (tasks.size() > front_spare_bytes()) return false;
    MergeIntoFront(tasks, front_);
    return true;
  }

  StealBatch SplitStealBatch(size_t max_bytes) override {
    RefillFront(max_bytes);
    StealBatch batch;
    batch.tasks.PushBack(TakeFront(front_, max_bytes), cache_);
    front_ = front_.subspan(batch.tasks.bytes());
    return batch;
  }

  // Also removes the cutoff, so that Pop can return all of `front_`.
  TaskList TakeUnsorted() override {
    ApplyCutoff(std::nullopt);
    return store_.TakeAll();
  }

  const char* PeekBest() override {
    // Refilling for the next pop now is cheaper than refilling twice.
    RefillFront((recent_pop_bytes_ / task_size_ / 2 + 1) * task_size_);
    return front_.empty() ? nullptr : front_.data();
  }

  TaskList ApplyCutoff(std::optional<Rank> cutoff) override {
    if constexpr (kHasKey) {
      cutoff_ = cutoff;
      return store_.ApplyCutoff(cutoff);
    }
    return {};
  }

  size_t PopPastCutoff(char* out, size_t max_bytes) override {
    const size_t bytes =
        std::min(max_bytes, front_.size() - CountBytesBeforeCutoff());
    std::memcpy(out, front_.last(bytes).data(), bytes);
    front_ = front_.first(front_.size() - bytes);
    return bytes;
  }

 private:
  static constexpr bool kHasKey = std::same_as<Priority, Key>;

  size_t front_spare_bytes() const { return front_capacity_ - front_.size(); }

  // Makes the first `bytes` of `front_` the best tasks of the whole queue.
  void RefillFront(size_t bytes) {
    const size_t required_count = bytes / task_size_;
    const size_t target_bytes = std::max(bytes, recent_pop_bytes_);
    const size_t max_count =
        std::min(max_refill_count_,
                 std::max(kMinSortCount, 2 * target_bytes / task_size_));
    const size_t max_bytes = max_count * task_size_;
    // Each merge copies `front_`, so its size must stay proportional to a pop.
    if (front_.size() > target_bytes + 2 * max_bytes) ShrinkFront(target_bytes);
    // `store_` returns its best tasks first, so `required_count` of them are
    // enough. That bound also ends the loop if the comparator is inconsistent.
    size_t total_count = 0;
    while (total_count < required_count && store_.bytes() != 0 &&
           (front_.size() < bytes ||
            store_.MayPrecede(&front_[bytes - task_size_]))) {
      if (front_spare_bytes() < max_bytes) ShrinkFront(bytes);
      if (front_spare_bytes() < max_bytes) return;  // Memory is exhausted.
      // One sort for a whole pop costs less than several smaller sorts.
      const size_t missing_count =
          front_.size() < bytes ? (target_bytes - front_.size()) / task_size_
                                : 0;
      const size_t count =
          store_.PopSorted(input_buffer_.data(),
                           std::max(missing_count, total_count), max_count);
      assert(0 < count && count <= max_count);
      MergeIntoFront(front_, {input_buffer_.data(), count * task_size_});
      total_count += count;
    }
  }

  // Moves the tasks after the first `max_bytes` of `front_` back to `store_`,
  // as far as memory allows.
  void ShrinkFront(size_t max_bytes) {
    if (front_.size() <= max_bytes) return;
    const size_t moved_bytes = store_.RestoreSuffix(front_.subspan(max_bytes));
    front_ = front_.first(front_.size() - moved_bytes);
  }

  // Replaces `front_`, which is one of the two arguments, with their merge.
  void MergeIntoFront(TaskSpan older, TaskSpan newer) {
    const size_t bytes = older.size() + newer.size();
    assert(bytes <= front_capacity_);
    if (bytes == front_.size()) return;
    if (older.empty() || newer.empty() ||
        !Precedes(priority_, newer.data(), GetEnd(older) - task_size_)) {
      ConcatenateIntoFront(older, newer);
      return;
    }
    DispatchOnSizeAndPriority(
        task_size_, priority_, [&](auto size, auto priority) {
          MergeSpans(size, priority, older, newer, merge_buffer_.data());
        });
    SwapBuffers(bytes);
  }

  // As MergeIntoFront, for arguments that are already in order. `front_` is not
  // copied if the other argument fits beside it in `front_buffer_`.
  void ConcatenateIntoFront(TaskSpan first, TaskSpan second) {
    const size_t bytes = first.size() + second.size();
    char* const buffer = front_buffer_.data();
    const auto offset = static_cast<size_t>(front_.data() - buffer);
    if (first.data() == front_.data() && offset + bytes <= front_capacity_) {
      std::memcpy(buffer + offset + first.size(), second.data(), second.size());
      front_ = {first.data(), bytes};
    } else if (second.data() == front_.data() && offset >= first.size()) {
      char* const start = buffer + offset - first.size();
      std::memcpy(start, first.data(), first.size());
      front_ = {start, bytes};
    } else {
      char* const out = merge_buffer_.data();
      std::memcpy(out, first.data(), first.size());
      std::memcpy(out + first.size(), second.data(), second.size());
      SwapBuffers(bytes);
    }
  }

  // Makes the first `bytes` of `merge_buffer_` the new `front_`.
  void SwapBuffers(size_t bytes) {
    std::swap(front_buffer_, merge_buffer_);
    front_ = {front_buffer_.data(), bytes};
  }

  // Returns the size of the prefix of `front_` whose ranks are below `cutoff_`.
  size_t CountBytesBeforeCutoff() const {
    size_t bytes = front_.size();
    if constexpr (kHasKey) {
      while (cutoff_ && bytes != 0 &&
             priority_.GetRank(&front_[bytes - task_size_]) >= *cutoff_) {
        bytes -= task_size_;
      }
    }
    return bytes;
  }

  const Priority priority_;
  ChunkCache& cache_;
  const size_t task_size_;
  const size_t max_refill_count_;  // The limit for one Store::PopSorted.
  const size_t input_capacity_;    // The bytes of `input_buffer_`.
  const size_t front_capacity_;    // The bytes of each of the other buffers.

  TaskSpan front_;  // A part of `front_buffer_`.
  // The maximum size of the recent pops. It decays by an eighth at each pop.
  size_t recent_pop_bytes_ = 0;
  AlignedBuffer front_buffer_;
  AlignedBuffer merge_buffer_;  // The output of a merge.
  AlignedBuffer input_buffer_;  // Sorted tasks to merge into `front_`.
  std::optional<Rank> cutoff_;
  Store store_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_PRIORITY_QUEUE_H_
