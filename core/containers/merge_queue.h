// A priority queue based on merge sort, for tasks that have a comparator. It is
// the store of a PriorityQueue.
//
// New tasks are sorted into runs, and adjacent runs of similar size are merged,
// like the carries of a binary counter. That costs close to log2(n) comparisons
// for each task, whatever their order. There are no pivots, so the comparator
// sees only tasks that are still queued, and no result of it affects a bound.
//
// Merges are incremental: each new run advances them in proportion to its size.
// A large merge done at once would keep the worker's best tasks from thieves
// for milliseconds.
#ifndef TAKEAWAY_CORE_CONTAINERS_MERGE_QUEUE_H_
#define TAKEAWAY_CORE_CONTAINERS_MERGE_QUEUE_H_

#include <array>
#include <cstddef>

#include "core/base/allocation.h"
#include "core/containers/priority.h"
#include "core/containers/task_list.h"

namespace takeaway {

// The public functions are documented in LadderQueue, except that this class
// leaves the order of equal tasks unspecified.
class MergeQueue {
 public:
  using Priority = Comparator;

  MergeQueue(const Comparator& comparator, size_t max_pop_count,
             ChunkCache& cache);

  size_t bytes() const { return bytes_; }
  void Add(TaskList tasks);
  void Presort();

  // The queue must not be empty.
  bool MayPrecede(const char* task);
  size_t PopSorted(char* out, size_t preferred_count, size_t max_count);
  size_t RestoreSuffix(TaskSpan tasks);
  TaskList TakeAll();

 private:
  // This allows two runs for each power of two in size, and some more for
  // merges that are incomplete.
  static constexpr size_t kMaxRunCount = 96;

  // A non-empty sorted sequence: `sorted`, followed by the merge of `older` and
  // `newer`. Those two are either both empty or both non-empty.
  struct Run {
    size_t bytes() const {
      return sorted.bytes() + older.bytes() + newer.bytes();
    }
    bool is_merging() const { return !older.empty(); }

    TaskList sorted;
    TaskList older;
    TaskList newer;
  };

  struct Winner {
    const char* task;
    size_t run_index;
  };

  TaskList TakeSortedChunks();
  TaskList TakeAndSortBlock();
  const char* SortBlock(size_t bytes);
  void AddRun(TaskList sorted);
  void RemoveRun(size_t index);
  void StartMerges();
  void StartMerge(size_t index);
  void AdvanceMerges(size_t max_bytes);
  void AdvanceMerge(Run& run, size_t max_bytes);
  void ConcatenateInputs(Run& run);
  void BuildTournament();
  template <typename Specialised>
  void ReplayTournament(const Specialised& priority, size_t index);

  const Comparator comparator_;
  const size_t task_size_;
  const size_t block_bytes_;  // The size of each of the two buffers.
  ChunkCache& cache_;
  AlignedBuffer block_buffer_;
  AlignedBuffer merge_buffer_;

  size_t bytes_ = 0;
  TaskList unsorted_;                   // Tasks that are not yet in a run.
  std::array<Run, kMaxRunCount> runs_;  // Oldest, and usually largest, first.
  size_t run_count_ = 0;

  // A tournament tree selects the best first task of all runs. `heads_[i]` is
  // the front_span() of `runs_[i].sorted`, and `winners_[i]` is the best first
  // task of the runs from i on. The tree is a chain, so the large old runs,
  // which supply most tasks, need the fewest comparisons.
  std::array<TaskSpan, kMaxRunCount> heads_;
  std::array<Winner, kMaxRunCount> winners_;
  bool is_tournament_valid_ = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_MERGE_QUEUE_H_
