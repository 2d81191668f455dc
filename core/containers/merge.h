// Binary search and stable merging of sorted tasks. The `older` input wins
// ties. No result of a comparison can move a pointer past the end of an input,
// so an inconsistent comparator can misorder tasks but cannot lose or duplicate
// one.
//
// The loops are branch-free, so each step depends on the comparison before it.
// Each merge therefore interleaves two independent halves, which together take
// little longer than one.
#ifndef TAKEAWAY_CORE_CONTAINERS_MERGE_H_
#define TAKEAWAY_CORE_CONTAINERS_MERGE_H_

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstring>

#include "core/base/compiler.h"
#include "core/containers/task_size.h"

namespace takeaway {

// Returns the index of the first of the `count` tasks at `sorted` that `task`
// precedes, or `count` if there is none.
template <typename Priority>
[[gnu::always_inline]] inline size_t FindUpperBound(const Priority& priority,
                                                    const char* task,
                                                    const char* sorted,
                                                    size_t count,
                                                    size_t task_size) {
  if (count == 0) return 0;
  size_t first = 0;
  while (count > 1) {
    const size_t middle = first + count / 2;
    first = SelectIfPositive(
        priority.Compare(task, sorted + middle * task_size), first, middle);
    count -= count / 2;
  }
  return first +
         (priority.Compare(task, sorted + first * task_size) > 0 ? 0 : 1);
}

// A position in each input of a merge.
struct MergeCursor {
  // Copies the better of the two tasks to `out`, and advances past it.
  template <typename Size, typename Priority>
  [[gnu::always_inline]] void StepForward(Size size, const Priority& priority,
                                          char* out) {
    const int sign = priority.Compare(newer, older);
    const char* const best = SelectIfPositive(sign, newer, older);
    size.Copy(out, best);
    newer = SelectIfPositive(sign, best + size.bytes(), newer);
    older = SelectIfPositive(sign, older, best + size.bytes());
  }

  // Copies the worse of the two tasks to `out`, and moves to its predecessor.
  template <typename Size, typename Priority>
  [[gnu::always_inline]] void StepBackward(Size size, const Priority& priority,
                                           char* out) {
    const int sign = priority.Compare(newer, older);
    const char* const worst = SelectIfPositive(sign, older, newer);
    size.Copy(out, worst);
    older = SelectIfPositive(sign, worst - size.bytes(), older);
    newer = SelectIfPositive(sign, newer, worst - size.bytes());
  }

  const char* older;
  const char* newer;
};

// Finds by binary search where a merge will be after `step_count` steps.
template <typename Size, typename Priority>
[[gnu::always_inline]] inline MergeCursor FindMergeSplit(
    Size size, const Priority& priority, TaskSpan older, TaskSpan newer,
    size_t step_count) {
  const size_t task_size = size.bytes();
  assert(step_count * task_size <= older.size() + newer.size());
  size_t older_count =
      step_count - std::min(step_count, newer.size() / task_size);
  const size_t max_older_count = std::min(step_count, older.size() / task_size);
  for (size_t candidate_count = max_older_count - older_count + 1;
       candidate_count > 1; candidate_count -= candidate_count / 2) {
    const size_t middle = older_count + candidate_count / 2;
    older_count = SelectIfPositive(
        priority.Compare(&newer[(step_count - middle) * task_size],
                         &older[(middle - 1) * task_size]),
        older_count, middle);
  }
  return {older.data() + older_count * task_size,
          newer.data() + (step_count - older_count) * task_size};
}

// A forward merge that checks the bounds of its inputs.
struct BoundedMerge {
  BoundedMerge(TaskSpan older, TaskSpan newer, char* output)
      : next{older.data(), newer.data()},
        end{GetEnd(older), GetEnd(newer)},
        out(output) {}

  bool has_both_inputs() const {
    return next.older != end.older && next.newer != end.newer;
  }

  template <typename Size, typename Priority>
  [[gnu::always_inline]] void Step(Size size, const Priority& priority) {
    next.StepForward(size, priority, out);
    out += size.bytes();
  }

  template <typename Size, typename Priority>
  [[gnu::always_inline]] void Finish(Size size, const Priority& priority) {
    while (has_both_inputs()) Step(size, priority);
    const TaskSpan remainder = next.older != end.older
                                   ? TaskSpan(next.older, end.older)
                                   : TaskSpan(next.newer, end.newer);
    std::memcpy(out, remainder.data(), remainder.size());
  }

  MergeCursor next;
  MergeCursor end;
  char* out;
};

// Merges the two adjacent inputs of `half_bytes` each that start at `from`. It
// works from both ends at once, and needs no bounds checks, because neither
// cursor takes more steps than one input has tasks.
template <typename Size, typename Priority>
[[gnu::always_inline]] inline void MergeHalves(Size size,
                                               const Priority& priority,
                                               const char* from,
                                               size_t half_bytes, char* out) {
  const size_t task_size = size.bytes();
  MergeCursor front = {from, from + half_bytes};
  MergeCursor back = {from + half_bytes - task_size,
                      from + 2 * half_bytes - task_size};
  char* const middle = out + half_bytes - task_size;
  for (size_t distance = half_bytes - task_size; distance != 0;
       distance -= task_size) {
    front.StepForward(size, priority, middle - distance);
    back.StepBackward(size, priority, middle + task_size + distance);
  }
  front.StepForward(size, priority, middle);
  if (front.older > back.older + task_size ||
      front.newer > back.newer + task_size) [[unlikely]] {
    // The cursors crossed, so the comparator is inconsistent and a task was
    // copied twice.
    BoundedMerge({from, half_bytes}, {from + half_bytes, half_bytes}, out)
        .Finish(size, priority);
    return;
  }
  size.Copy(middle + task_size, SelectIfPositive(front.older == back.older,
                                                 back.older, back.newer));
}

// Merges a prefix of the two inputs: at least one task, and at most
// `max_bytes`. Returns the first task of each input that was not merged.
template <typename Size, typename Priority>
[[gnu::noinline]] MergeCursor MergePrefix(Size size, const Priority priority,
                                          TaskSpan older, TaskSpan newer,
                                          char* out, size_t max_bytes) {
  // With fewer steps in each half, FindMergeSplit costs more than it saves.
  constexpr size_t kMinHalfCount = 16;
  const size_t task_size = size.bytes();
  assert(!older.empty() && !newer.empty() && max_bytes >= task_size);
  const size_t half_count =
      std::min({max_bytes / 2, older.size() * 3 / 4, newer.size() * 3 / 4}) /
      task_size;
  MergeCursor first = {older.data(), newer.data()};
  const auto has_both_inputs = [&](MergeCursor cursor) {
    return cursor.older != GetEnd(older) && cursor.newer != GetEnd(newer);
  };
  if (half_count < kMinHalfCount) {
    for (const char* end = out + max_bytes;
         out != end && has_both_inputs(first); out += task_size) {
      first.StepForward(size, priority, out);
    }
    return first;
  }

  // `first` needs no bounds checks, because each input has more than
  // `half_count` tasks.
  const MergeCursor split =
      FindMergeSplit(size, priority, older, newer, half_count);
  MergeCursor second = split;
  const char* const end = out + half_count * task_size;
  for (; out != end && has_both_inputs(second); out += task_size) {
    first.StepForward(size, priority, out);
    second.StepForward(size, priority, out + half_count * task_size);
  }
  for (; out != end; out += task_size) first.StepForward(size, priority, out);
  // `first` ends at `split` unless the comparator is inconsistent, in which
  // case the output of `second` is discarded.
  return first.older == split.older ? second : first;
}

// Merges a short `newer` into a long `older`, with one binary search for each
// task of `newer`.
template <typename Size, typename Priority>
void MergeByBinarySearch(Size size, const Priority& priority, TaskSpan older,
                         TaskSpan newer, char* out) {
  const size_t older_count = older.size() / size.bytes();
  size_t copied_bytes = 0;
  for (const char* task = newer.data(); task != GetEnd(newer);
       task += size.bytes()) {
    // Each search covers all of `older`, so that it does not depend on the
    // previous one and the processor can overlap them.
    const size_t index =
        FindUpperBound(priority, task, older.data(), older_count, size.bytes());
    const size_t offset = std::max(copied_bytes, size.bytes() * index);
    std::memcpy(out, older.data() + copied_bytes, offset - copied_bytes);
    out += offset - copied_bytes;
    size.Copy(out, task);
    out += size.bytes();
    copied_bytes = offset;
  }
  std::memcpy(out, older.data() + copied_bytes, older.size() - copied_bytes);
}

// Merges two inputs of any sizes. `out` must not overlap either.
template <typename Size, typename Priority>
[[gnu::noinline]] void MergeSpans(Size size, const Priority priority,
                                  TaskSpan older, TaskSpan newer, char* out) {
  constexpr size_t kMinRatioForBinarySearch = 6;
  if (newer.size() * kMinRatioForBinarySearch <= older.size()) {
    MergeByBinarySearch(size, priority, older, newer, out);
    return;
  }
  const size_t half_count = (older.size() + newer.size()) / size.bytes() / 2;
  BoundedMerge first(older, newer, out);
  BoundedMerge second(older, newer, out + half_count * size.bytes());
  first.end = second.next =
      FindMergeSplit(size, priority, older, newer, half_count);
  while (first.has_both_inputs() && second.has_both_inputs()) {
    first.Step(size, priority);
    second.Step(size, priority);
  }
  first.Finish(size, priority);
  second.Finish(size, priority);
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_MERGE_H_
