// Which workers are idle, and how they sleep and wake. It knows nothing of
// tasks.
//
// An idle worker on a thread of its own is either counted in `searching_count_`
// or a member of `parked_`. One parked worker, the stall monitor, parks with a
// timeout and then probes every victim. An idle polled worker is a member of
// `pending_`. (A polled worker takes with a timeout of zero, and returns to its
// caller's event loop instead of parking.) A worker is a member of `victims_`
// while it may have tasks.
//
// A queued task is in the injection queue or with a victim, so two invariants
// cover every task:
//
//   1. While the injection queue has work, some worker is searching or none is
//      parked.
//   2. While there is a victim, some worker is searching or is the stall
//      monitor, or none is parked.
//
// Under either condition, no worker stays pending. Each step that could break
// an invariant writes its own state, issues a FullFence and then reads the
// other side's state, so at least one of two concurrent steps sees the other.
// docs/architecture.md has the whole argument.
#ifndef TAKEAWAY_CORE_SCHEDULER_IDLE_WORKERS_H_
#define TAKEAWAY_CORE_SCHEDULER_IDLE_WORKERS_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/compiler.h"
#include "core/base/time.h"
#include "core/scheduler/wakeup.h"
#include "core/sync/atomic.h"
#include "core/sync/atomic_bitset.h"

namespace takeaway {

// Thread-safe and lock-free. A call that can wake a pending worker calls the
// user, so its caller must hold no lock.
class IdleWorkers {
 public:
  // Whether there is a reason, other than a victim, to stay awake.
  using WakeupCondition = absl::FunctionRef<bool()>;

  // kNotParked: the WakeupCondition held. kTimedOut: either deadline passed.
  enum class ParkResult : uint8_t { kNotParked, kNotified, kTimedOut };

  // `wake_polled` tells a pending worker to ask again.
  IdleWorkers(uint32_t worker_count, uint32_t max_spinning_count,
              std::function<void(uint32_t index)> wake_polled);

  const AtomicBitset& victims() const { return victims_; }
  // NotifyNewVictim must follow AddVictim.
  void AddVictim(uint32_t index) { victims_.Insert(index); }
  void RemoveVictim(uint32_t index) { victims_.Remove(index); }
  // A hint: the threads that have nothing to do.
  uint32_t CountIdleThreads() const {
    return searching_count_.Load(kRelaxed) + parked_.CountMembers();
  }

  // ---- After work has appeared ----

  // `preferred_index` may be out of range, for no preference.
  void NotifyWorkAvailable(uint32_t preferred_index);
  // As above, for a caller that knows that no worker is pending.
  void NotifyThreadsOfWork();
  void NotifyNewVictim();
  // Wakes a thread unless one is searching. No invariant needs it: it brings a
  // thief to a steal buffer sooner than the stall monitor would.
  void NotifyOneParked();

  // ---- After a change that a WakeupCondition reads ----

  void Wake(Wakeup wakeup);
  void WakeWorker(uint32_t index);

  // ---- For an idle worker on a thread of its own ----

  void StartSearching() { searching_count_.FetchAdd(1, kRelaxed); }
  // The last worker to stop wakes another, if an invariant needs one.
  void StopSearching(WakeupCondition wakeup_condition);

  // Limits the searching workers that occupy a processor.
  bool TryStartSpinning();
  void StopSpinning() { spinning_count_.FetchSub(1, kRelaxed); }

  // A searching worker sleeps until `deadline` or, if it becomes the stall
  // monitor, until `monitor_deadline`. It is searching again on return.
  ParkResult Park(uint32_t index, TimePoint deadline,
                  TimePoint monitor_deadline, WakeupCondition wakeup_condition);

  // ---- For an idle polled worker ----

  // Returns false if the worker should search again instead.
  bool TryStartPending(uint32_t index, WakeupCondition wakeup_condition);
  void StopPending(uint32_t index) { pending_.Remove(index); }
  void RequestPoll(uint32_t index) const { wake_polled_(index); }

 private:
  struct alignas(kCacheLineBytes) Parker {
    // The release in Unpark pairs with the acquires in Park.
    Atomic<uint32_t> is_notified{0};
  };

  bool Unpark(uint32_t index);
  void UnparkAny();
  void WakePending(uint32_t index);
  void WakeAllPending();

  const uint32_t max_spinning_count_;
  const std::function<void(uint32_t)> wake_polled_;
  std::vector<Parker> parkers_;

  // The fences order these.
  alignas(kCacheLineBytes) Atomic<uint32_t> searching_count_{0};
  Atomic<uint32_t> spinning_count_{0};
  Atomic<bool> has_stall_monitor_{false};
  AtomicBitset victims_;
  AtomicBitset parked_;
  AtomicBitset pending_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_IDLE_WORKERS_H_
