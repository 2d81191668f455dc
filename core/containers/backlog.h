// The tasks of a worker that are not in its current batch. A backlog is
// sequential, and each call moves many tasks, so virtual dispatch is cheap.
#ifndef TAKEAWAY_CORE_CONTAINERS_BACKLOG_H_
#define TAKEAWAY_CORE_CONTAINERS_BACKLOG_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "core/containers/task_format.h"
#include "core/containers/task_list.h"

namespace takeaway {

// Tasks that one worker gives up for another, in the order they should run.
struct StealBatch {
  TaskList tasks;
  // False for tasks that a LIFO worker pushed itself: a busy thief gains no
  // fairness by running those before its own.
  bool is_fifo_fair = true;
};

// Sizes are in bytes, and are multiples of the task size. Lists given to
// AddLocal and AddInjected are oldest first. Among equal keys the oldest task
// is popped first. A backlog must be empty when it is destroyed.
class Backlog {
 public:
  // At most `max_pop_count` tasks are popped or split off at once, and at most
  // `max_restore_count` restored. May throw std::bad_alloc.
  static std::unique_ptr<Backlog> Create(const TaskFormat& format,
                                         size_t max_pop_count,
                                         size_t max_restore_count,
                                         ChunkCache& cache);
  virtual ~Backlog() = default;

  virtual size_t bytes() const = 0;

  // Adds tasks that the worker pushed.
  virtual void AddLocal(TaskList tasks) = 0;
  // Adds tasks from the injection queue.
  virtual void AddInjected(TaskList tasks) { AddLocal(std::move(tasks)); }
  // Adds what another backlog's SplitStealBatch returned.
  virtual void AddStolen(TaskList tasks) = 0;
  // Does the slow part of the next Pop early.
  virtual void Presort() {}

  // Removes the next tasks to run, and returns their size: 0 only if there is
  // none, or the next is past the cutoff. `max_bytes` must not be 0.
  virtual size_t Pop(char* out, size_t max_bytes) = 0;
  // As Pop, but may stop anywhere from `min_bytes` on if that saves sorting.
  virtual size_t PopBetween(char* out, size_t /*min_bytes*/, size_t max_bytes) {
    return Pop(out, max_bytes);
  }
  // Takes back the tasks of a batch that have not run, in the order they should
  // run. They may include tasks that the worker pushed directly into the batch.
  // Returns false, taking nothing, if memory is exhausted.
  virtual bool Restore(TaskSpan tasks) = 0;

  // Removes up to `max_bytes` for another worker; less if memory is exhausted.
  virtual StealBatch SplitStealBatch(size_t max_bytes) = 0;
  // Takes back what SplitStealBatch returned.
  virtual void RestoreStealBatch(StealBatch batch) {
    AddStolen(std::move(batch.tasks));
  }

  // Removes most tasks, without sorting them. Pop returns the others.
  virtual TaskList TakeUnsorted() = 0;

  // LIFO only: the next Pop starts with the oldest injected or stolen task.
  virtual void PromoteOldestRoot() {}

  // With priorities: the task that Pop would return first. Otherwise null.
  virtual const char* PeekBest() { return nullptr; }

  // With a key: from now on Pop stops at tasks whose rank is `cutoff` or worse.
  // Removes and returns those that are cheap to find.
  virtual TaskList ApplyCutoff(std::optional<Rank> /*cutoff*/) { return {}; }
  // Removes the tasks at which Pop stopped.
  virtual size_t PopPastCutoff(char* /*out*/, size_t /*max_bytes*/) {
    return 0;
  }
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_BACKLOG_H_
