// Takes tasks from other workers, as StealPolicy decides. Each worker has one,
// which only its owner uses.
//
// An ordinary steal claims the victim's steal buffer and takes all of it. A
// victim that is inside a long task publishes nothing new, so a forced steal
// first locks its local queue, and fills the steal buffer on its behalf
// (ForcePublish). The rest of it is an ordinary steal.
//
// A worker with no task calls FindVictim from Searcher::Probe, acquires a
// token, and calls StealAny from Refresher::StealTasks. A worker with tasks
// calls StealBetter from there instead.
#ifndef TAKEAWAY_CORE_SCHEDULER_STEALER_H_
#define TAKEAWAY_CORE_SCHEDULER_STEALER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/metrics/trace_recorder.h"
#include "core/metrics/worker_metrics.h"
#include "core/scheduler/batch_sizer.h"
#include "core/scheduler/idle_workers.h"
#include "core/scheduler/steal_policy.h"
#include "core/scheduler/worker_slot.h"

namespace takeaway {

struct VictimCandidate {
  WorkerSlot* slot = nullptr;  // null: none was found
  bool needs_forced_steal = false;
};

class Stealer {
 public:
  // With more workers than processors: how long a worker runs ahead of the
  // others before it yields. A shorter time improves the order, but beside
  // other busy programs each yield forfeits a time slice.
  static constexpr Duration kMaxTimeAhead =
      Tune<Duration>(1ms, {.stress = 0ns, .model = 8ns});

  Stealer(uint32_t index, std::span<WorkerSlot* const> slots,
          const OrderingPolicy& ordering, const BatchSizer& sizer,
          const IdleWorkers& idle_workers, WorkerMetrics& metrics,
          TraceRecorder& trace);

  // For a worker with no task. Probes up to `probe_count` victims, in rotation,
  // for one that has published tasks or has not refreshed for `stall_time`. It
  // only reads, so it needs no lock and no token.
  VictimCandidate FindVictim(TimePoint now, uint32_t probe_count,
                             Duration stall_time);

  // For the next two, the worker has a token and `core` is its own.

  // For a worker with no task. Finds a victim if `candidate` has none.
  void StealAny(WorkerCore& core, TimePoint now, VictimCandidate candidate);
  // For a worker with tasks: steals from victims whose tasks should run first.
  // Returns the number stolen if the worker is far ahead of them, and otherwise
  // 0.
  size_t StealBetter(WorkerCore& core, TimePoint now, bool may_yield);

  void PrefetchNextVictim() const {
    if (next_victim_ != nullptr) next_victim_->PrefetchSnapshot();
  }

  // Whether StealBetter has found that the worker should yield by `now`.
  bool IsYieldDue(TimePoint now) const { return now >= yield_time_; }
  void CancelYield() { yield_time_ = kNoDeadline; }

 private:
  // The arguments of StealBetter.
  struct Attempt {
    WorkerCore& core;
    TimePoint now;
    bool may_yield;
  };

  WorkerSlot* AdvanceCursor();
  void StealIfAhead(const Attempt& attempt, WorkerSlot& victim, bool was_ahead);
  bool WaitForStealBatch(const Attempt& attempt, WorkerSlot& victim,
                         const char* best_task);
  void Steal(WorkerCore& core, WorkerSlot& victim, StealBuffer::Claim& claim);
  void Rebalance(WorkerCore& core, WorkerSlot& victim);
  bool ForcePublish(WorkerCore& core, WorkerSlot& victim);
  void RecordEvent(TraceEvent::Kind kind, const WorkerSlot& victim,
                   size_t bytes);

  const uint32_t index_;
  const std::span<WorkerSlot* const> slots_;
  const OrderingPolicy& ordering_;
  const StealPolicy policy_;
  const BatchSizer& sizer_;
  const IdleWorkers& idle_workers_;
  WorkerMetrics& metrics_;
  TraceRecorder& trace_;

  uint32_t cursor_;  // the index of the latest victim in the rotation
  WorkerSlot* next_victim_ =
      nullptr;  // chosen one refresh early, to be prefetched
  WorkerSlot* last_victim_ = nullptr;  // one that the last refresh was ahead of
  TimePoint last_probe_time_;
  TimePoint yield_time_ = kNoDeadline;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_STEALER_H_
