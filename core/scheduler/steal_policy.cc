#include "core/scheduler/steal_policy.h"

namespace takeaway {
namespace {

constexpr Duration kBusyProbeInterval = Tune<Duration>(16us, {.model = 16ns});

}  // namespace

StealAction StealPolicy::DecideWhenIdle(const VictimSnapshot& victim,
                                        Duration stall_time) {
  if (victim.has_steal_batch) return StealAction::kSteal;
  return victim.time_since_refresh >= stall_time || victim.is_owner_away
             ? StealAction::kForceSteal
             : StealAction::kSkip;
}

uint64_t StealPolicy::GetProbeCount(Duration elapsed) const {
  // Without priorities a probe can only find a stalled victim.
  if (!ordering_.has_priorities() && elapsed < kStallTimeWhenBusy / 4) return 0;
  return 1 + elapsed / kBusyProbeInterval;
}

StealAction StealPolicy::DecideWhenBusy(const VictimSnapshot& victim,
                                        const char* best_task, bool is_stalled,
                                        bool was_ahead) const {
  // This is ShouldTakeBatch, as far as the hint can tell.
  const bool may_keep =
      is_stalled
          ? best_task == nullptr || ordering_.MayMatch(victim.hint, best_task)
          : MayThiefBeAhead(victim, best_task);
  if (!may_keep) return StealAction::kSkip;
  if (victim.has_steal_batch) return StealAction::kSteal;
  // Only a key makes the hint exact. Otherwise a wait needs other evidence.
  return ordering_.has_key() || was_ahead || victim.is_owner_away
             ? StealAction::kWait
             : StealAction::kSkip;
}

StealAction StealPolicy::DecideWhileWaiting(const VictimSnapshot& victim,
                                            const char* best_task) const {
  if (victim.has_steal_batch) return StealAction::kSteal;
  if (victim.time_since_refresh >= kStallTimeWhenAhead ||
      victim.is_owner_away) {
    return StealAction::kForceSteal;
  }
  return MayThiefBeAhead(victim, best_task) ? StealAction::kWait
                                            : StealAction::kSkip;
}

// The thief takes a running victim's batch only if all of it precedes
// `best_task`, or two workers would exchange batches for ever. The first task
// of a stalled victim's batch need only be no worse than `best_task`.
bool StealPolicy::ShouldTakeBatch(const StealBatch& batch,
                                  const char* best_task,
                                  bool is_stalled) const {
  if (best_task == nullptr) return is_stalled && batch.is_fifo_fair;
  if (is_stalled) {
    return !ordering_.Precedes(best_task, batch.tasks.front_span().data());
  }
  return ordering_.Precedes(batch.tasks.back_end() - ordering_.task_size(),
                            best_task);
}

size_t StealPolicy::GetRebalanceCount(size_t thief_count, size_t victim_count) {
  return victim_count < thief_count + thief_count / 2 + kMinRebalanceCount
             ? 0
             : (victim_count - thief_count) / 2;
}

}  // namespace takeaway
