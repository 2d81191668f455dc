#include "core/scheduler/idle_workers.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/platform/clock.h"

namespace takeaway {

IdleWorkers::IdleWorkers(uint32_t worker_count, uint32_t max_spinning_count,
                         std::function<void(uint32_t index)> wake_polled)
    : max_spinning_count_(max_spinning_count),
      wake_polled_(std::move(wake_polled)),
      parkers_(worker_count),
      victims_(worker_count),
      parked_(worker_count),
      pending_(worker_count) {}

// The notifier counts the worker as searching, so that one wake-up serves all
// the work that appears before the worker runs.
bool IdleWorkers::Unpark(uint32_t index) {
  if (!parked_.Remove(index)) return false;
  StartSearching();
  parkers_[index].is_notified.Store(1, kRelease);
  FutexWakeOne(&parkers_[index].is_notified);
  return true;
}

// The lowest index keeps a light load on a few threads with warm caches. If
// that worker has just left `parked_`, it is searching, which is as good.
void IdleWorkers::UnparkAny() {
  if (const auto index = parked_.FindFirst(0)) Unpark(*index);
}

void IdleWorkers::WakePending(uint32_t index) {
  if (pending_.Remove(index)) RequestPoll(index);
}

// All of them, because the thread of any one may be running another worker's
// task.
void IdleWorkers::WakeAllPending() {
  pending_.ForEach([this](uint32_t index) { WakePending(index); });
}

void IdleWorkers::NotifyWorkAvailable(uint32_t preferred_index) {
  FullFence();  // pairs with those in Park, StopSearching and TryStartPending
  const bool has_preference = preferred_index < parkers_.size();
  if (has_preference) WakePending(preferred_index);
  if (!has_preference || !Unpark(preferred_index)) NotifyOneParked();
  WakeAllPending();
}

void IdleWorkers::NotifyThreadsOfWork() {
  FullFence();  // pairs with those in Park and StopSearching
  NotifyOneParked();
}

void IdleWorkers::NotifyNewVictim() {
  FullFence();  // pairs with those in Park, StopSearching and TryStartPending
  if (!has_stall_monitor_.Load(kRelaxed)) NotifyOneParked();
  WakeAllPending();
}

void IdleWorkers::NotifyOneParked() {
  if (searching_count_.Load(kRelaxed) == 0) UnparkAny();
}

void IdleWorkers::Wake(Wakeup wakeup) {
  if (wakeup == Wakeup::kRunCaller) WakeWorker(0);
  if (wakeup != Wakeup::kAll) return;
  FullFence();  // pairs with those in Park and TryStartPending
  parked_.ForEach([this](uint32_t index) { Unpark(index); });
  WakeAllPending();
}

void IdleWorkers::WakeWorker(uint32_t index) {
  FullFence();  // pairs with the fence in Park
  Unpark(index);
}

void IdleWorkers::StopSearching(WakeupCondition wakeup_condition) {
  // A worker that is not the last issues no fence. Its release pairs with the
  // fence of the last, so that no later notifier takes it for parked or for the
  // stall monitor.
  if (searching_count_.FetchSub(1, kRelease) != 1) return;
  FullFence();  // pairs with those of the notifiers, and the one in Park
  if (!parked_.empty() && (!victims_.empty() || wakeup_condition()))
    UnparkAny();
}

bool IdleWorkers::TryStartSpinning() {
  if (spinning_count_.FetchAdd(1, kRelaxed) < max_spinning_count_) return true;
  StopSpinning();
  return false;
}

IdleWorkers::ParkResult IdleWorkers::Park(uint32_t index, TimePoint deadline,
                                          TimePoint monitor_deadline,
                                          WakeupCondition wakeup_condition) {
  assert(!parked_.Contains(index));
  Atomic<uint32_t>& is_notified = parkers_[index].is_notified;
  is_notified.Store(0, kRelaxed);
  parked_.Insert(index);
  searching_count_.FetchSub(1, kRelaxed);
  FullFence();  // pairs with those of the notifiers, Wake and WakeWorker

  // A victim does not keep the worker awake, since it may never have a task to
  // spare. It only needs a stall monitor.
  const bool sleeps = !wakeup_condition();
  const bool is_monitor = sleeps && !victims_.empty() &&
                          !has_stall_monitor_.Exchange(true, kRelaxed);
  if (is_monitor) deadline = std::min(deadline, monitor_deadline);
  while (sleeps && is_notified.Load(kAcquire) == 0 && !HasPassed(deadline)) {
    FutexWait(is_notified, 0, deadline);
  }

  const bool was_unparked = !parked_.Remove(index);
  if (was_unparked) {
    // The notifier counts this worker as searching before it stores the flag.
    while (is_notified.Load(kAcquire) == 0)
      FutexWait(is_notified, 0, kNoDeadline);
  } else {
    StartSearching();
  }
  // Only now that it is searching, so that invariant 2 holds throughout.
  if (is_monitor) has_stall_monitor_.Store(false, kRelaxed);
  if (!sleeps) return ParkResult::kNotParked;
  return was_unparked ? ParkResult::kNotified : ParkResult::kTimedOut;
}

bool IdleWorkers::TryStartPending(uint32_t index,
                                  WakeupCondition wakeup_condition) {
  pending_.Insert(index);
  FullFence();  // pairs with those of the notifiers and Wake
  if (victims_.empty() && !wakeup_condition()) return true;
  StopPending(index);
  return false;
}

}  // namespace takeaway
