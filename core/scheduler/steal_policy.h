// When a thief steals. Each decision is a pure function of a snapshot of the
// victim; Stealer takes the snapshots and acts on the decisions.
//
// A victim is any worker that may have tasks. A thief is ahead of a victim when
// it has advanced further through the priorities: the victim's tasks should run
// before its own.
#ifndef TAKEAWAY_CORE_SCHEDULER_STEAL_POLICY_H_
#define TAKEAWAY_CORE_SCHEDULER_STEAL_POLICY_H_

#include <cstddef>
#include <cstdint>

#include "core/base/time.h"
#include "core/base/tuning.h"
#include "core/containers/backlog.h"
#include "core/scheduler/ordering_policy.h"

namespace takeaway {

// What any thread can read of a worker without disturbing its fast paths. The
// fields are read separately, and may be stale.
struct VictimSnapshot {
  bool has_steal_batch = false;
  bool is_owner_away = false;  // so a forced steal needs no process fence
  Duration time_since_refresh{};
  PriorityHint hint = PriorityHint::None();
};

enum class StealAction : uint8_t {
  kSkip,        // leave this victim alone
  kSteal,       // claim its steal buffer
  kForceSteal,  // lock its local queue, and fill the steal buffer from it
  kWait,        // ask it to fill the steal buffer, and spin
};

class StealPolicy {
 public:
  // A victim is stalled once it has not refreshed for this long, to a thief...
  // ...that would otherwise run worse tasks,
  static constexpr Duration kStallTimeWhenAhead =
      Tune<Duration>(30us, {.stress = 0ns, .model = 8ns});
  // ...that has no task,
  static constexpr Duration kStallTimeWhenIdle =
      Tune<Duration>(80us, {.stress = 0ns, .model = 16ns});
  // ...and to any other thief.
  static constexpr Duration kStallTimeWhenBusy =
      Tune<Duration>(500us, {.stress = 0ns, .model = 64ns});
  // The victims that a thief with no task probes at a time.
  static constexpr uint32_t kIdleProbeCount =
      Tune<uint32_t>(4, {.stress = 1, .model = 1});
  // The least difference in task counts that is worth sorting both queues
  // again.
  static constexpr size_t kMinRebalanceCount =
      Tune<size_t>(1024, {.stress = 4, .model = 1});

  explicit StealPolicy(const OrderingPolicy& ordering) : ordering_(ordering) {}

  // For a thief with no task: kSteal, kForceSteal or kSkip.
  static StealAction DecideWhenIdle(const VictimSnapshot& victim,
                                    Duration stall_time);

  // The rest are for a thief that has tasks. `best_task` is the best of them,
  // or null without priorities.

  // How many victims to probe, `elapsed` after the previous probe. The rate is
  // constant in time, so that each victim is probed within about a millisecond
  // however slow the tasks are.
  uint64_t GetProbeCount(Duration elapsed) const;

  static bool IsStalled(const VictimSnapshot& victim) {
    return victim.time_since_refresh >= kStallTimeWhenBusy;
  }

  // Whether the thief may be ahead: the hint allows that the victim's whole
  // steal batch precedes `best_task`.
  bool MayThiefBeAhead(const VictimSnapshot& victim,
                       const char* best_task) const {
    return best_task != nullptr &&
           ordering_.MayAllPrecede(victim.hint, best_task);
  }

  // Returns kSteal, kWait or kSkip. `was_ahead` says that the previous refresh
  // stole from this victim.
  StealAction DecideWhenBusy(const VictimSnapshot& victim,
                             const char* best_task, bool is_stalled,
                             bool was_ahead) const;
  // For a thief that was told to wait: any action.
  StealAction DecideWhileWaiting(const VictimSnapshot& victim,
                                 const char* best_task) const;
  // Whether the thief takes a batch that it has claimed, or leaves it.
  bool ShouldTakeBatch(const StealBatch& batch, const char* best_task,
                       bool is_stalled) const;

  // How many tasks, of every priority, to move after a steal. Steal batches
  // alone cannot supply many thieves from one large backlog.
  static size_t GetRebalanceCount(size_t thief_count, size_t victim_count);

 private:
  const OrderingPolicy& ordering_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_STEAL_POLICY_H_
