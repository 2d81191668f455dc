// A worker's one dispatch loop. Running a queue, serving it on a library
// thread, and a blocking, timed or polling take differ only in their Waiter.
#ifndef TAKEAWAY_CORE_SCHEDULER_DISPATCHER_H_
#define TAKEAWAY_CORE_SCHEDULER_DISPATCHER_H_

#include <cstddef>

#include "core/base/allocation.h"
#include "core/scheduler/callback_runner.h"
#include "core/scheduler/owned_slot.h"
#include "core/scheduler/refresher.h"
#include "core/scheduler/searcher.h"
#include "core/scheduler/waiter.h"

namespace takeaway {

// Only the owner uses it.
class Dispatcher {
 public:
  struct Services {
    const OrderingPolicy& ordering;
    const CallbackRunner& callbacks;
    IdleWorkers& idle_workers;
  };

  Dispatcher(const Services& services, OwnedSlot& slot, WorkerState& state,
             TaskBudget& budget, Stealer& stealer, Searcher& searcher,
             Refresher& refresher);

  // Gives tasks to `waiter` until it declines more, and then returns kOk.
  // Returns kPending if the WorkSource has urgent work, and otherwise the
  // status with which Searcher::FindWork failed. It keeps no state across
  // Waiter::ConsumeTasks, which may therefore call it again.
  Status RunUntil(Waiter& waiter);

 private:
  size_t AcquireTasks(const Waiter& waiter, SearchState& search,
                      DeferredActions& deferred);
  void UnlockWithWork(OwnedSlot::Guard& core);
  void UnlockWithoutWork(OwnedSlot::Guard& core);

  const OrderingPolicy& ordering_;
  const CallbackRunner& callbacks_;
  IdleWorkers& idle_workers_;
  OwnedSlot& slot_;
  WorkerState& state_;
  TaskBudget& budget_;
  Stealer& stealer_;
  Searcher& searcher_;
  Refresher& refresher_;
  const size_t drop_buffer_bytes_;
  const AlignedBuffer drop_buffer_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_DISPATCHER_H_
