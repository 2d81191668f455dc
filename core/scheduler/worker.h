// One of a scheduler's workers. One thread at a time, its owner, uses it, and
// the owner may change between calls. Other threads see only its WorkerSlot.
//
// While the batch and the budget last, a push or a take locks the slot with
// plain stores and copies one task. Anything else goes to PushSlow or to the
// Dispatcher.
#ifndef TAKEAWAY_CORE_SCHEDULER_WORKER_H_
#define TAKEAWAY_CORE_SCHEDULER_WORKER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/allocation.h"
#include "core/platform/fork_generation.h"
#include "core/scheduler/dispatcher.h"

// The handle by which callers know a Scheduler. It is never defined.
struct tq_queue;

namespace takeaway {

class Worker {
 public:
  // Used only during construction, to give each component its own services.
  struct Dependencies {
    tq_queue* queue_handle;
    const SchedulerConfig& config;
    const OrderingPolicy& ordering;
    FenceKind fence_kind;
    std::span<WorkerSlot* const> slots;
    ChunkPool& pool;
    RunState& run_state;
    TerminationDetector& termination;
    IdleWorkers& idle_workers;
    InjectionQueue& injection;
    CapacityLimiter& capacity;
    const CallbackRunner& callbacks;
    TraceRecorder& trace;
  };

  Worker(uint32_t index, const Dependencies& dependencies);

  static Worker* FromHandle(tq_worker* handle) {
    return reinterpret_cast<Worker*>(handle);
  }
  tq_worker* handle() { return reinterpret_cast<tq_worker*>(this); }
  tq_queue* queue_handle() const { return queue_handle_; }
  bool is_inherited() const { return fork_generation_.is_inherited(); }
  uint32_t index() const { return slot_.index(); }
  size_t task_size() const { return task_size_; }
  WorkerSlot& slot() { return slot_; }
  // Whether the owner is inside Execute.
  bool is_executing() const { return is_executing_; }

  // These four mean what the tq_worker_ calls of the same names do.
  Status Push(const char* task) { return paths_.push(*this, task); }
  Status PushMany(const char* tasks, size_t count) {
    return paths_.push_many(*this, tasks, count);
  }
  Status Next(char* task) { return paths_.next(*this, task); }
  Status Take(char* tasks, size_t max_count, size_t& count, Duration timeout) {
    return paths_.take(*this, tasks, max_count, count, timeout);
  }

  // Calls the `execute` or `execute_batch` callback for each task, until the
  // scheduler closes or the worker is idle and `is_done`. A task may call it
  // again; that call also tests `is_done` after each batch. A thread that makes
  // `is_done` true must wake the worker, as Waiter::IsDone says. The
  // enclosing task keeps the scheduler open, so a nested `is_done` must not
  // depend on a task that may be dropped, or that is in the enclosing span.
  void Execute(absl::FunctionRef<bool()> is_done);

  // For a layer with a Waiter of its own. Its ConsumeTasks may continue with
  // TryTakeFromBatch, which returns false if the dispatcher is needed.
  Status RunUntil(Waiter& waiter) { return dispatcher_.RunUntil(waiter); }
  template <typename Size>
  [[gnu::always_inline]] bool TryTakeFromBatch(char* task) {
    int64_t remaining = budget_.remaining();
    return TryTakeFromBatch<Size>(task, remaining);
  }

  // Removes most of its tasks that match, and returns how many are left.
  size_t RemoveTasksIf(TaskPredicate predicate);

  // Ends the current task, and leaves the queued ones to thieves.
  void Pause();
  // For a caller that has just acquired ownership of the slot, and one that
  // gives it up.
  void Attach() { state_.AddKeepAlive(); }
  void Detach();

 private:
  // The per-task functions, specialised for the task size and the push rule.
  // The table is filled in task_paths.cc, where they are defined.
  struct Paths {
    Status (*push)(Worker&, const char* task);
    Status (*push_many)(Worker&, const char* tasks, size_t count);
    Status (*next)(Worker&, char* task);
    Status (*take)(Worker&, char* tasks, size_t max_count, size_t& count,
                   Duration timeout);
    // LocalQueue::Push.
    bool (*push_locked)(LocalQueue&, const char* tasks, size_t count);
    // Executes the `count` tasks in `buffer`, and then the rest of the batch.
    void (*execute)(Worker&, char* buffer, size_t max_count, size_t count);
  };
  template <PushRule kRule, typename Size>
  struct TaskPaths;
  static Paths SelectPaths(const SchedulerConfig& config, PushRule rule);

  // `remaining` mirrors the budget, so that a loop need not reload it.
  template <typename Size>
  [[gnu::always_inline]] bool TryTakeFromBatch(char* task, int64_t& remaining) {
    LocalQueue* const queue = slot_.TryLockFast(kTakeRequests);
    if (queue == nullptr) return false;
    if (remaining <= 0 || !queue->has_batch()) [[unlikely]] {
      slot_.UnlockFast();
      return false;
    }
    budget_.set_remaining(--remaining);
    queue->Pop(Size(task_size_), task);
    slot_.UnlockFast();
    return true;
  }
  // Returns the number of tasks, or 0 if the dispatcher is needed.
  size_t TryTakeSpanFromBatch(char* tasks, size_t max_count);

  Status PushSlow(const char* tasks, size_t count);
  Status FailPush();
  Status TakeSlow(char* tasks, size_t max_count, size_t& count,
                  Duration timeout);
  Status NextSlow(char* task);

  // Each task uses these.
  const Paths paths_;
  const ForkGeneration fork_generation_;
  bool is_executing_ = false;
  const size_t task_size_;
  TaskBudget budget_;
  OwnedSlot slot_;

  tq_queue* const queue_handle_;
  const SchedulerConfig& config_;
  RunState& run_state_;
  TerminationDetector& termination_;
  IdleWorkers& idle_workers_;
  InjectionQueue& injection_;
  const CallbackRunner& callbacks_;
  const AlignedBuffer span_buffer_;  // for the outermost Execute

  WorkerState state_;
  BatchSizer sizer_;
  Stealer stealer_;
  Searcher searcher_;
  Refresher refresher_;
  Dispatcher dispatcher_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WORKER_H_
