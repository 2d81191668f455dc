#include "core/containers/merge_queue.h"

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <utility>

#include "core/base/compiler.h"
#include "core/containers/merge.h"

namespace takeaway {
namespace {

// Each merge advances by this many tasks for each task added. The rate exceeds
// 1 so that a merge is complete before its run is an input of the next.
constexpr size_t kMergeRate = 4;

}  // namespace

MergeQueue::MergeQueue(const Comparator& comparator, size_t /*max_pop_count*/,
                       ChunkCache& cache)
    : comparator_(comparator),
      task_size_(cache.task_size()),
      block_bytes_(std::max(kMaxBatchBytes, cache.payload_bytes())),
      cache_(cache),
      block_buffer_(block_bytes_),
      merge_buffer_(block_bytes_) {}

void MergeQueue::Add(TaskList tasks) {
  bytes_ += tasks.bytes();
  unsorted_.Append(std::move(tasks), cache_);
}

// Turns all of `unsorted_` into runs.
void MergeQueue::Presort() {
  while (!unsorted_.empty()) {
    TaskList run = TakeSortedChunks();
    if (run.empty()) run = TakeAndSortBlock();
    const size_t bytes = run.bytes();
    AddRun(std::move(run));
    AdvanceMerges(kMergeRate * bytes);
  }
}

// Removes the leading chunks of `unsorted_` that are already in order, as those
// from another worker's runs are. On random input it stops after a few
// comparisons.
TaskList MergeQueue::TakeSortedChunks() {
  TaskList run;
  while (!unsorted_.empty()) {
    const TaskSpan chunk = unsorted_.front_span();
    const char* previous = run.empty() ? nullptr : run.back_end() - task_size_;
    for (const char* task = chunk.data(); task != GetEnd(chunk);
         task += task_size_) {
      if (previous != nullptr && Precedes(comparator_, task, previous)) {
        return run;
      }
      previous = task;
    }
    run.Append(unsorted_.SplitChunks(1), cache_);
  }
  return run;
}

// Removes up to `block_bytes_` from `unsorted_`, and sorts them within their
// own chunks, so that it never allocates.
TaskList MergeQueue::TakeAndSortBlock() {
  TaskList run = unsorted_.SplitChunks(block_bytes_ / cache_.payload_bytes());
  char* out = block_buffer_.data();
  run.ForEachSpan(
      [&](TaskSpan span) { out = std::ranges::copy(span, out).out; });
  run.Overwrite(SortBlock(run.bytes()));
  return run;
}

// Sorts the first `bytes` of `block_buffer_` by bottom-up merge sort. Returns
// the address of the result, which may be in either buffer.
const char* MergeQueue::SortBlock(size_t bytes) {
  assert(bytes <= block_bytes_);
  char* from = block_buffer_.data();
  char* to = merge_buffer_.data();
  DispatchOnSizeAndPriority(
      task_size_, comparator_, [&](auto size, auto priority) {
        for (size_t width = size.bytes(); width < bytes; width *= 2) {
          size_t offset = 0;
          for (; offset + 2 * width <= bytes; offset += 2 * width) {
            MergeHalves(size, priority, from + offset, width, to + offset);
          }
          const TaskSpan remainder(from + offset, bytes - offset);
          const TaskSpan older = TakeFront(remainder, width);
          MergeSpans(size, priority, older, remainder.subspan(older.size()),
                     to + offset);
          std::swap(from, to);
        }
      });
  return from;
}

void MergeQueue::AddRun(TaskList sorted) {
  assert(!sorted.empty());
  is_tournament_valid_ = false;
  if (run_count_ == kMaxRunCount) {
    // Merging the two newest runs frees an element of `runs_`.
    for (size_t i = run_count_ - 2; i < run_count_; ++i) {
      AdvanceMerge(runs_[i], SIZE_MAX);
      ConcatenateInputs(runs_[i]);
    }
    StartMerge(run_count_ - 2);
  }
  runs_[run_count_++].sorted = std::move(sorted);
  StartMerges();
}

void MergeQueue::RemoveRun(size_t index) {
  assert(index < run_count_ && runs_[index].bytes() == 0);
  std::move(runs_.begin() + index + 1, runs_.begin() + run_count_,
            runs_.begin() + index);
  --run_count_;
  is_tournament_valid_ = false;
}

// Starts to merge each run that is less than 1.5 times as large as the next.
void MergeQueue::StartMerges() {
  for (size_t i = 0; i + 1 < run_count_; ++i) {
    if (!runs_[i].is_merging() && !runs_[i + 1].is_merging() &&
        2 * runs_[i].bytes() < 3 * runs_[i + 1].bytes()) {
      StartMerge(i);
    }
  }
}

// Makes the runs at `index` and `index + 1` the inputs of a single run.
void MergeQueue::StartMerge(size_t index) {
  Run& run = runs_[index];
  assert(!run.is_merging() && !runs_[index + 1].is_merging());
  run.older = std::move(run.sorted);
  run.newer = std::move(runs_[index + 1].sorted);
  RemoveRun(index + 1);
}

void MergeQueue::AdvanceMerges(size_t max_bytes) {
  for (size_t i = 0; i < run_count_; ++i) AdvanceMerge(runs_[i], max_bytes);
}

// Merges up to `max_bytes` into `run.sorted`, or less if memory is exhausted.
void MergeQueue::AdvanceMerge(Run& run, size_t max_bytes) {
  assert(!is_tournament_valid_);
  assert(run.older.empty() == run.newer.empty());
  while (max_bytes > 0 && run.is_merging() &&
         run.sorted.EnsureSpareBytes(cache_)) {
    const TaskSpan older = run.older.front_span();
    const TaskSpan newer = run.newer.front_span();
    char* const out = run.sorted.Extend(0);
    const MergeCursor next = DispatchOnSizeAndPriority(
        task_size_, comparator_, [&](auto size, auto priority) {
          return MergePrefix(size, priority, older, newer, out,
                             std::min(max_bytes, run.sorted.spare_bytes()));
        });
    const auto older_bytes = static_cast<size_t>(next.older - older.data());
    const auto newer_bytes = static_cast<size_t>(next.newer - newer.data());
    max_bytes -= older_bytes + newer_bytes;
    run.sorted.Extend(older_bytes + newer_bytes);
    run.older.SkipFront(older_bytes, cache_);
    run.newer.SkipFront(newer_bytes, cache_);
    if (run.older.empty() || run.newer.empty()) ConcatenateInputs(run);
  }
}

// Ends a merge without comparing or allocating. The run stays in order only if
// one of its inputs is empty.
void MergeQueue::ConcatenateInputs(Run& run) {
  run.sorted.Append(std::move(run.older), cache_);
  run.sorted.Append(std::move(run.newer), cache_);
}

// Recomputes `winners_[index]` down to `winners_[0]`, after `heads_[index]` has
// changed.
template <typename Specialised>
[[gnu::always_inline]] inline void MergeQueue::ReplayTournament(
    const Specialised& priority, size_t index) {
  Winner winner = {heads_[run_count_ - 1].data(), run_count_ - 1};
  if (index + 1 < run_count_) {
    winner = winners_[index + 1];
  } else {
    winners_[index] = winner;
    if (index-- == 0) return;
  }
  do {
    const char* const head = heads_[index].data();
    const int sign = priority.Compare(winner.task, head);
    winner.task = SelectIfPositive(sign, winner.task, head);
    winner.run_index = SelectIfPositive(sign, winner.run_index, index);
    winners_[index] = winner;
  } while (index-- != 0);
}

// Makes `heads_` and `winners_` valid for every task in the queue.
void MergeQueue::BuildTournament() {
  Presort();
  if (is_tournament_valid_) return;
  for (size_t i = 0; i < run_count_; ++i) {
    Run& run = runs_[i];
    if (run.sorted.empty()) AdvanceMerge(run, cache_.payload_bytes());
    if (run.sorted.empty()) ConcatenateInputs(run);  // Memory is exhausted.
    heads_[i] = run.sorted.front_span();
  }
  if (run_count_ > 0) ReplayTournament(comparator_, run_count_ - 1);
  is_tournament_valid_ = true;
}

bool MergeQueue::MayPrecede(const char* task) {
  assert(bytes_ > 0);
  BuildTournament();
  return Precedes(comparator_, winners_[0].task, task);
}

size_t MergeQueue::PopSorted(char* out, size_t preferred_count,
                             size_t max_count) {
  assert(bytes_ > 0 && max_count > 0);
  // Popping a few tasks at least amortises the caller's merge.
  const size_t min_count = max_count / 32 + 1;
  const size_t count = std::min(
      {std::max(preferred_count, min_count), max_count, bytes_ / task_size_});
  Presort();
  DispatchOnSizeAndPriority(
      task_size_, comparator_, [&](auto size, auto priority) {
        for (size_t i = 0; i < count; ++i) {
          if (!is_tournament_valid_) BuildTournament();
          const size_t index = winners_[0].run_index;
          TaskSpan& head = heads_[index];
          TaskList& sorted = runs_[index].sorted;
          assert(head.data() == sorted.front_span().data());
          size.Copy(out + i * size.bytes(), head.data());
          head = head.subspan(size.bytes());
          sorted.SkipFront(size.bytes(), cache_);
          if (sorted.empty()) {
            if (!runs_[index].is_merging()) RemoveRun(index);
            is_tournament_valid_ = false;
            continue;
          }
          if (head.empty()) head = sorted.front_span();
          ReplayTournament(priority, index);
        }
      });
  bytes_ -= count * task_size_;
  return count;
}

size_t MergeQueue::RestoreSuffix(TaskSpan tasks) {
  TaskList run;
  if (!run.PushBack(tasks, cache_)) return 0;
  AddRun(std::move(run));
  AdvanceMerges(kMergeRate * tasks.size());
  bytes_ += tasks.size();
  return tasks.size();
}

TaskList MergeQueue::TakeAll() {
  TaskList tasks;
  for (size_t i = 0; i < run_count_; ++i) {
    ConcatenateInputs(runs_[i]);
    tasks.Append(std::move(runs_[i].sorted), cache_);
  }
  tasks.Append(std::move(unsorted_), cache_);
  assert(tasks.bytes() == bytes_);
  run_count_ = 0;
  bytes_ = 0;
  is_tournament_valid_ = false;
  return tasks;
}

}  // namespace takeaway
