// How a worker with no task waits for one: it probes, spins and parks, or if it
// is polled becomes pending. Only the owner uses it, with its local queue
// unlocked.
#ifndef TAKEAWAY_CORE_SCHEDULER_SEARCHER_H_
#define TAKEAWAY_CORE_SCHEDULER_SEARCHER_H_

#include <cstdint>

#include "core/metrics/trace_recorder.h"
#include "core/scheduler/idle_workers.h"
#include "core/scheduler/injection_queue.h"
#include "core/scheduler/owned_slot.h"
#include "core/scheduler/stealer.h"
#include "core/scheduler/waiter.h"
#include "core/scheduler/worker_state.h"

namespace takeaway {

// One wait for a task. It spans several calls of FindWork, since another thief
// may take the work that one call found.
struct SearchState {
  TimePoint start_time;
  uint32_t attempt_count = 0;  // the calls that returned kOk
  VictimCandidate
      candidate;  // what the latest of them found, if it was a victim
};

class Searcher {
 public:
  // The stall monitor's first park timeout, which doubles up to the second.
  static constexpr Duration kMinParkTimeout =
      Tune<Duration>(50us, {.stress = 0ns, .model = 8ns});
  static constexpr Duration kMaxParkTimeout =
      Tune<Duration>(400us, {.stress = 0ns, .model = 32ns});

  Searcher(uint32_t worker_count, OwnedSlot& slot, WorkerState& state,
           Stealer& stealer, IdleWorkers& idle_workers,
           InjectionQueue& injection, const TerminationDetector& termination,
           TraceRecorder& trace);

  // Returns kOk with the worker active and a reason to refresh. Otherwise the
  // worker is idle: kClosed if the scheduler has closed or `waiter` is done,
  // kTimedOut, or for a polled worker kPending.
  Status FindWork(const Waiter& waiter, SearchState& search);

 private:
  Status PollForWork(const Waiter& waiter, SearchState& search, TimePoint now);
  Status WaitForWork(const Waiter& waiter, SearchState& search, TimePoint now);
  bool Spin(const Waiter& waiter, SearchState& search, TimePoint& now,
            TimePoint deadline);
  bool Probe(SearchState& search, TimePoint now,
             uint32_t probe_count = StealPolicy::kIdleProbeCount,
             Duration stall_time = StealPolicy::kStallTimeWhenIdle);
  bool ShouldStop(const Waiter& waiter) const {
    return termination_.is_closed() || waiter.IsDone();
  }
  bool MustStayAwake(const Waiter& waiter) const {
    return injection_.HasAvailableWork() || ShouldStop(waiter);
  }

  const uint32_t worker_count_;
  OwnedSlot& slot_;
  WorkerState& state_;
  Stealer& stealer_;
  IdleWorkers& idle_workers_;
  InjectionQueue& injection_;
  const TerminationDetector& termination_;
  TraceRecorder& trace_;
  bool was_last_wait_short_ = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_SEARCHER_H_
