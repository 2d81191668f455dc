#include "core/scheduler/stealer.h"

#include <algorithm>
#include <utility>

#include "core/platform/clock.h"

namespace takeaway {

Stealer::Stealer(uint32_t index, std::span<WorkerSlot* const> slots,
                 const OrderingPolicy& ordering, const BatchSizer& sizer,
                 const IdleWorkers& idle_workers, WorkerMetrics& metrics,
                 TraceRecorder& trace)
    : index_(index),
      slots_(slots),
      ordering_(ordering),
      policy_(ordering),
      sizer_(sizer),
      idle_workers_(idle_workers),
      metrics_(metrics),
      trace_(trace),
      cursor_(index) {}

// Returns the next victim in the rotation, or null if there is none.
WorkerSlot* Stealer::AdvanceCursor() {
  WorkerSlot* victim = nullptr;
  idle_workers_.victims().ForEachAfter(cursor_, [&](uint32_t index) {
    if (index == index_) return true;
    cursor_ = index;
    victim = slots_[index];
    return false;
  });
  return victim;
}

VictimCandidate Stealer::FindVictim(TimePoint now, uint32_t probe_count,
                                    Duration stall_time) {
  probe_count = std::min(probe_count, idle_workers_.victims().CountMembers());
  for (; probe_count > 0; --probe_count) {
    WorkerSlot* const victim = AdvanceCursor();
    if (victim == nullptr) break;
    metrics_.probes.Add();
    const StealAction action =
        StealPolicy::DecideWhenIdle(victim->TakeSnapshot(now), stall_time);
    if (action == StealAction::kSteal) return {victim};
    if (action == StealAction::kForceSteal && !victim->is_locked()) {
      return {victim, /*needs_forced_steal=*/true};
    }
  }
  return {};
}

void Stealer::StealAny(WorkerCore& core, TimePoint now,
                       VictimCandidate candidate) {
  last_victim_ = nullptr;
  if (candidate.slot == nullptr) {
    candidate = FindVictim(now, StealPolicy::kIdleProbeCount,
                           StealPolicy::kStallTimeWhenIdle);
    if (candidate.slot == nullptr) return;
  }
  WorkerSlot& victim = *candidate.slot;
  if (candidate.needs_forced_steal) ForcePublish(core, victim);
  if (StealBuffer::Claim claim = victim.ClaimStealBuffer())
    Steal(core, victim, claim);
}

size_t Stealer::StealBetter(WorkerCore& core, TimePoint now, bool may_yield) {
  uint64_t probe_count =
      policy_.GetProbeCount(GetElapsed(last_probe_time_, now));
  if (probe_count == 0) return 0;
  last_probe_time_ = now;
  const Attempt attempt = {core, now, may_yield};
  const size_t initial_count = core.queue().CountTasks();

  WorkerSlot* const last_victim = std::exchange(last_victim_, nullptr);
  if (last_victim != nullptr)
    StealIfAhead(attempt, *last_victim, /*was_ahead=*/true);

  probe_count =
      std::min<uint64_t>(probe_count, idle_workers_.victims().CountMembers());
  if (next_victim_ == nullptr) next_victim_ = AdvanceCursor();
  for (WorkerSlot* previous = last_victim;
       probe_count > 0 && next_victim_ != nullptr; --probe_count) {
    WorkerSlot* const victim = std::exchange(next_victim_, AdvanceCursor());
    if (victim != std::exchange(previous, victim) &&
        !victim->HasRequest(kHasNoTasks)) {
      StealIfAhead(attempt, *victim, /*was_ahead=*/false);
    }
  }

  if (last_victim_ != nullptr && may_yield &&
      sizer_.GetPreferredBatchCount() >= kLargeBatchCount) {
    yield_time_ = std::min(yield_time_, now + kMaxTimeAhead);
  }
  // With a single victim that is running, one steal closes the gap.
  const bool is_far_ahead = last_victim != nullptr || slots_.size() > 2;
  return ordering_.has_priorities() && is_far_ahead
             ? core.queue().CountTasks() - initial_count
             : 0;
}

void Stealer::StealIfAhead(const Attempt& attempt, WorkerSlot& victim,
                           bool was_ahead) {
  metrics_.probes.Add();
  const char* const best_task = attempt.core.queue().backlog().PeekBest();
  VictimSnapshot snapshot = victim.TakeSnapshot(attempt.now);
  const bool is_stalled = StealPolicy::IsStalled(snapshot);
  if (is_stalled && !snapshot.is_owner_away) {
    // Its hint does not cover what it has pushed since its last refresh.
    ForcePublish(attempt.core, victim);
    snapshot = victim.TakeSnapshot(attempt.now);
  }

  const StealAction action =
      policy_.DecideWhenBusy(snapshot, best_task, is_stalled, was_ahead);
  if (action == StealAction::kSkip) return;
  if (action == StealAction::kWait &&
      !WaitForStealBatch(attempt, victim, best_task)) {
    return;
  }
  StealBuffer::Claim claim = victim.ClaimStealBuffer();
  if (!claim || !policy_.ShouldTakeBatch(claim.batch(), best_task, is_stalled))
    return;
  Steal(attempt.core, victim, claim);
  if (ordering_.has_priorities()) last_victim_ = &victim;
}

// A worker that is ahead waits for the victim's next steal batch instead of
// running worse tasks, which bounds the drift between them. Returns true if
// there is one.
bool Stealer::WaitForStealBatch(const Attempt& attempt, WorkerSlot& victim,
                                const char* best_task) {
  // The victim must not wait for this worker at the same time.
  attempt.core.SetHint(PriorityHint::None());
  if (!victim.HasRequest(kRefreshRequested))
    victim.PostRequest(kRefreshRequested);
  // It spins: a yield with the local queue locked could keep this worker's own
  // tasks from thieves for milliseconds.
  for (;; CpuPause()) {
    const VictimSnapshot snapshot = victim.TakeSnapshot(ReadClock());
    const StealAction action = policy_.DecideWhileWaiting(snapshot, best_task);
    if (action == StealAction::kWait) continue;
    if (action != StealAction::kForceSteal)
      return action == StealAction::kSteal;
    if (!victim.is_locked()) return ForcePublish(attempt.core, victim);

    // The victim is sorting, or has lost its processor, perhaps to this worker.
    if (attempt.may_yield) {
      last_victim_ = &victim;
      yield_time_ = TimePoint();
      return false;
    }
    if (StealPolicy::IsStalled(snapshot) ||
        !policy_.MayThiefBeAhead(snapshot, best_task)) {
      return false;
    }
  }
}

void Stealer::Steal(WorkerCore& core, WorkerSlot& victim,
                    StealBuffer::Claim& claim) {
  TaskList tasks = claim.TakeBatch().tasks;
  metrics_.steals.Add();
  RecordEvent(TraceEvent::Kind::kSteal, victim, tasks.bytes());
  core.queue().AddStolen(std::move(tasks));
  if (ordering_.has_priorities()) Rebalance(core, victim);
  victim.PostRequest(kRefreshRequested);  // so that it publishes again

  // An owner that is away may never return to find that it has no task left.
  // The lock is taken only for ~RemoteGuard, which then releases the victim's
  // token. Every forced steal comes here, since it marks the owner as away.
  Backoff backoff;
  while ((victim.is_owner_away() || victim.is_remote_locked()) &&
         !victim.TryLockRemote()) {
    backoff.Wait();
  }
}

void Stealer::Rebalance(WorkerCore& core, WorkerSlot& victim) {
  const size_t own_count = core.queue().CountTasks();
  if (StealPolicy::GetRebalanceCount(own_count, victim.queued_count()) == 0 ||
      victim.is_locked()) {
    return;
  }
  TaskList tasks;
  if (const auto guard = victim.TryLockRemote()) {
    LocalQueue& queue = (*guard)->queue();
    const size_t count =
        StealPolicy::GetRebalanceCount(own_count, queue.CountTasks());
    if (count != 0) tasks = queue.SplitEvenly(count);
  }
  if (tasks.empty()) return;
  RecordEvent(TraceEvent::Kind::kSteal, victim, tasks.bytes());
  core.queue().AddInjected(std::move(tasks));
  core.queue().backlog().Presort();
}

// The first half of a forced steal: publishes the best or oldest of all the
// victim's tasks. Returns true if its steal buffer then has any.
bool Stealer::ForcePublish(WorkerCore& core, WorkerSlot& victim) {
  if (victim.is_locked()) return false;
  auto guard = victim.TryLockRemote();
  if (!guard) return false;
  WorkerSlot::RemoteGuard& remote = *guard;
  LocalQueue& queue = remote->queue();

  remote->ReclaimStealBatch();
  const size_t initial_count = queue.CountTasks();
  remote->FlushToBacklog(/*regroup=*/true);
  const size_t count = queue.CountTasks();
  remote->Publish(
      std::min((count + 1) / 2,
               sizer_.GetStealBatchCount(sizer_.GetPreferredBatchCount(),
                                         idle_workers_.CountIdleThreads())));
  if (!remote->is_published() && count != 0 && core.queue().empty()) {
    core.queue().TakeOneFrom(queue);  // memory is exhausted
  }
  if (initial_count != 0) {
    metrics_.forced_steals.Add();
    RecordEvent(TraceEvent::Kind::kForcedSteal, victim,
                (initial_count - queue.CountTasks()) * ordering_.task_size());
  }
  remote->SetRefreshTime(ReadClock());
  remote.KeepStealBuffer();
  return remote->is_published();
}

void Stealer::RecordEvent(TraceEvent::Kind kind, const WorkerSlot& victim,
                          size_t bytes) {
  if (!trace_.is_recording()) return;
  const TimePoint now = ReadClock();
  trace_.Record(index_, kind, now, now, bytes / ordering_.task_size(),
                victim.index());
}

}  // namespace takeaway
