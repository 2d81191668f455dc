#include "core/scheduler/termination_detector.h"

#include <cassert>
#include <utility>

namespace takeaway {

WorkToken TerminationDetector::TryAcquireUnless(uint64_t flags) {
  uint64_t state = state_.Load(kRelaxed);
  while ((state & flags) == 0) {
    if (state_.CompareExchange(state, state + kOneToken, kAcquire)) {
      return WorkToken(1);
    }
  }
  return {};
}

bool TerminationDetector::Subtract(WorkToken token) {
  const uint64_t count = token.TakeCount();
  if (count == 0) return false;
  const uint64_t state = state_.FetchSub(count * kOneToken, kRelease);
  assert(state / kOneToken >= count && (state & kClosed) == 0);
  return state / kOneToken == count;
}

Wakeup TerminationDetector::Release(WorkToken token) {
  return Subtract(std::move(token)) ? CheckIdle() : Wakeup::kNone;
}

void TerminationDetector::ReleaseNested(WorkToken token) {
  [[maybe_unused]] const bool was_last = Subtract(std::move(token));
  assert(!was_last);
}

// If a token is acquired meanwhile, its release checks again.
Wakeup TerminationDetector::CheckIdle() {
  MutexLock lock(mutex_);
  uint64_t state = state_.Load(kAcquire);
  if (state >= kOneToken || (state & kClosed) != 0) return Wakeup::kNone;
  const bool closes =
      phase() != Phase::kOpen || (is_oneshot_ && keep_alive_count_ == 0);
  const bool ends_run = is_run_active() && (closes || !is_oneshot_);
  const bool reports = ends_run || !idle_waiters_.empty();
  if (!closes && !reports) return Wakeup::kNone;

  // While the report clears a cancel or a cutoff, no worker may apply it to a
  // new task.
  const bool suspends_briefly =
      !closes && !ends_run && (state & kSuspended) == 0 &&
      (run_state_.is_cancelled() || run_state_.cutoff().has_value());
  const uint64_t flags =
      (closes ? kClosed : 0) | (ends_run || suspends_briefly ? kSuspended : 0);
  if (!state_.CompareExchange(state, state | flags, kAcqRel))
    return Wakeup::kNone;

  if (reports) {
    const Status outcome = TakeOutcome();
    while (IdleWaiter* waiter = idle_waiters_.PopFront())
      waiter->outcome = outcome;
    if (ends_run) {
      run_outcome_ = outcome;
      is_run_active_.Store(false, kRelaxed);
    }
  }
  changed_.NotifyAll();
  if (closes) return Wakeup::kAll;
  // A task that was submitted during the suspension notified no worker.
  if (suspends_briefly && state_.FetchAnd(~kSuspended, kRelease) >= kOneToken) {
    return Wakeup::kAll;
  }
  return ends_run ? Wakeup::kRunCaller : Wakeup::kNone;
}

Status TerminationDetector::TakeOutcome() {
  is_close_reported_ = is_closed();
  const Status outcome = run_state_.TakeOutcome();
  return outcome == Status::kOk && phase() == Phase::kDiscarding
             ? Status::kCancelled
             : outcome;
}

bool TerminationDetector::TryAddKeepAlive() {
  MutexLock lock(mutex_);
  if (is_closed() || phase() != Phase::kOpen) return false;
  ++keep_alive_count_;
  return true;
}

Wakeup TerminationDetector::RemoveKeepAlive() {
  {
    MutexLock lock(mutex_);
    assert(keep_alive_count_ > 0);
    --keep_alive_count_;
  }
  return CheckIdle();
}

Wakeup TerminationDetector::Resume() {
  MutexLock lock(mutex_);
  state_.FetchAnd(~kSuspended, kRelease);
  return Wakeup::kAll;
}

// Wakes no worker: the caller is one, and wakes others if there is work.
Status TerminationDetector::BeginRun() {
  MutexLock lock(mutex_);
  if (is_closed()) return Status::kClosed;
  is_run_active_.Store(true, kRelaxed);
  state_.FetchAnd(~kSuspended, kRelease);
  return Status::kOk;
}

Status TerminationDetector::GetRunOutcome() {
  MutexLock lock(mutex_);
  return run_outcome_;
}

void TerminationDetector::AddIdleWaiter(IdleWaiter& waiter) {
  MutexLock lock(mutex_);
  if (is_closed()) {
    waiter.outcome = is_close_reported_ ? Status::kClosed : TakeOutcome();
  } else {
    idle_waiters_.PushBack(&waiter);
  }
}

Status TerminationDetector::WaitIdle(IdleWaiter& waiter, TimePoint deadline) {
  MutexLock lock(mutex_);
  while (!waiter.outcome) {
    if (!changed_.Wait(mutex_, deadline)) {
      idle_waiters_.Remove(&waiter);
      return Status::kTimedOut;
    }
  }
  return *waiter.outcome;
}

Status TerminationDetector::Cancel(Status reason) {
  MutexLock lock(mutex_);
  if (is_closed()) return Status::kClosed;
  return run_state_.Cancel(reason) ? Status::kOk : Status::kPending;
}

Status TerminationDetector::TightenCutoff(Rank cutoff) {
  MutexLock lock(mutex_);
  if (is_closed()) return Status::kClosed;
  return run_state_.TightenCutoff(cutoff) ? Status::kOk : Status::kPending;
}

void TerminationDetector::AdvancePhase(Phase phase) {
  MutexLock lock(mutex_);
  if (phase <= this->phase()) return;
  phase_.Store(phase, kRelaxed);
  changed_.NotifyAll();
}

bool TerminationDetector::TryAddThreads(uint32_t count) {
  MutexLock lock(mutex_);
  if (is_closed()) return false;
  thread_count_ += count;
  return true;
}

void TerminationDetector::RemoveThread() {
  MutexLock lock(mutex_);
  if (--thread_count_ == 0) changed_.NotifyAll();
}

Status TerminationDetector::WaitClosed(TimePoint deadline,
                                       Phase expected_phase) {
  MutexLock lock(mutex_);
  while (!is_closed() || thread_count_ != 0) {
    if (phase() != expected_phase) return Status::kPending;
    if (!changed_.Wait(mutex_, deadline)) return Status::kTimedOut;
  }
  is_close_reported_ = true;
  return Status::kOk;
}

}  // namespace takeaway
