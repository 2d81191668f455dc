// What a worker is doing, as the rest of the scheduler counts it. Only the
// owner uses it.
//
//              StartSearching              TryActivate
//      kIdle ------------------> kSearching -----------> kAcquiring
//       ^ |  <------------------            <-----------      |
//       | |     StopSearching                Deactivate       | StopSearching
//       | |                                                   v
//       | +-------------- TryActivate ------------------> kRunning
//       +---------------- Deactivate -------------------------+
//
// A polled worker is never counted as searching, so it takes the lower two
// edges.
#ifndef TAKEAWAY_CORE_SCHEDULER_WORKER_STATE_H_
#define TAKEAWAY_CORE_SCHEDULER_WORKER_STATE_H_

#include <cstdint>

#include "core/scheduler/idle_workers.h"
#include "core/scheduler/injection_queue.h"
#include "core/scheduler/termination_detector.h"

namespace takeaway {

class WorkerState {
 public:
  enum class Value : uint8_t {
    kIdle,       // not asking for tasks, or pending
    kSearching,  // counted by IdleWorkers as searching, or parked
    kAcquiring,  // has a token and is refreshing, but still counts as searching
    kRunning,    // has a token, until it asks for a task and finds none
  };

  WorkerState(TerminationDetector& termination, IdleWorkers& idle_workers,
              const InjectionQueue& injection)
      : termination_(termination),
        idle_workers_(idle_workers),
        injection_(injection) {}

  Value value() const { return value_; }
  bool is_active() const { return value_ >= Value::kAcquiring; }

  // Each does nothing if the worker is already on the far side of its edge.
  void StartSearching();
  void StopSearching();
  // Fails while the scheduler is suspended or closed.
  bool TryActivate();
  // Releases the worker's token, if it has one, together with `other_token`.
  // The caller must hold no lock.
  void Deactivate(WorkToken other_token);

  // A nested dispatch loop may deactivate the worker while the enclosing task
  // is still running. SuspendTask returns a token for that task, and ResumeTask
  // returns the worker to kRunning with it.
  WorkToken SuspendTask();
  void ResumeTask(WorkToken token);

  // A worker keeps a one-shot scheduler open until it first asks for a task.
  void AddKeepAlive();
  void RemoveKeepAlive();

 private:
  TerminationDetector& termination_;
  IdleWorkers& idle_workers_;
  const InjectionQueue& injection_;
  Value value_ = Value::kIdle;
  WorkToken token_;  // held exactly while is_active()
  bool has_keep_alive_ = true;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WORKER_STATE_H_
