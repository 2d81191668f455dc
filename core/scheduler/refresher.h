// Makes a worker's next batch. Apart from Worker::PushSlow, a refresh is the
// only point at which a running worker reads the clock or accesses another
// queue. Only the owner uses this class, with its local queue locked.
#ifndef TAKEAWAY_CORE_SCHEDULER_REFRESHER_H_
#define TAKEAWAY_CORE_SCHEDULER_REFRESHER_H_

#include <cstddef>
#include <cstdint>

#include "core/metrics/trace_recorder.h"
#include "core/scheduler/batch_sizer.h"
#include "core/scheduler/drop_list.h"
#include "core/scheduler/owned_slot.h"
#include "core/scheduler/run_state.h"
#include "core/scheduler/stealer.h"
#include "core/scheduler/task_budget.h"
#include "core/scheduler/worker_state.h"

namespace takeaway {

// What a refresh leaves for the dispatcher to do once the local queue is
// unlocked.
struct DeferredActions {
  bool empty() const { return drop_list.empty() && !has_urgent_work; }

  DropList drop_list;
  bool has_urgent_work = false;
};

class Refresher {
 public:
  struct Services {
    const OrderingPolicy& ordering;
    const RunState& run_state;
    const TerminationDetector& termination;
    IdleWorkers& idle_workers;
    InjectionQueue& injection;
    TraceRecorder& trace;
  };

  Refresher(const Services& services, OwnedSlot& slot, WorkerState& state,
            TaskBudget& budget, BatchSizer& sizer, Stealer& stealer);

  // For an active worker. Afterwards it has a batch and a budget, or deferred
  // actions, or no task at all. `candidate` is the victim that a search found,
  // if any.
  void Refresh(WorkerCore& core, VictimCandidate candidate, bool may_yield,
               DeferredActions& deferred);

  // For a batch that ran out before the budget did: fills another, if that
  // needs no refresh. Returns whether there is a batch.
  bool TryRefill(WorkerCore& core);

  // Moves the tasks of the injection queue to the backlog.
  void DrainInjectionQueue(WorkerCore& core, TimePoint now);

  // Revokes the budget, and records the tasks that it covered. Returns the
  // time.
  TimePoint EndBatch();
  // For a worker that stops running tasks: forgets what its latest tasks
  // showed.
  void ResetHistory();

  // When the latest refresh ended.
  TimePoint batch_start_time() const { return batch_start_time_; }

 private:
  // The five steps.
  size_t CollectTasks(WorkerCore& core, TimePoint now,
                      DeferredActions& deferred);
  size_t StealTasks(WorkerCore& core, TimePoint now, VictimCandidate candidate,
                    bool may_yield);
  size_t FillBatch(WorkerCore& core, TimePoint now, size_t queued_count,
                   size_t max_count);
  void PublishTasks(WorkerCore& core, size_t queued_count, size_t batch_count,
                    bool was_requested);
  void StartBatch(WorkerCore& core, bool one_at_a_time);

  const OrderingPolicy& ordering_;
  const RunState& run_state_;
  const TerminationDetector& termination_;
  IdleWorkers& idle_workers_;
  InjectionQueue& injection_;
  TraceRecorder& trace_;
  OwnedSlot& slot_;
  WorkerState& state_;
  TaskBudget& budget_;
  BatchSizer& sizer_;
  Stealer& stealer_;

  TimePoint batch_start_time_;
  TimePoint last_promotion_time_;
  uint64_t used_at_last_promotion_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_REFRESHER_H_
