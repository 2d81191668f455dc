// Decides when a scheduler is idle, when a run ends and when it closes.
//
// Everything that may contain a task holds a WorkToken: each active worker,
// each worker that has tasks, and each producer queue that is listed in the
// injection queue. A task moves only between two holders, so the scheduler is
// idle exactly when no token exists. Tokens change hands when a worker runs out
// of tasks, not for each task.
//
// `state_` holds the token count with the kClosed flag. Acquiring a token and
// closing are both compare-and-swaps on it, so a submit that races the close
// either gets its token, and its task is run or dropped, or is refused.
#ifndef TAKEAWAY_CORE_SCHEDULER_TERMINATION_DETECTOR_H_
#define TAKEAWAY_CORE_SCHEDULER_TERMINATION_DETECTOR_H_

#include <cstdint>
#include <optional>

#include "core/base/compiler.h"
#include "core/base/intrusive_list.h"
#include "core/base/status.h"
#include "core/scheduler/run_state.h"
#include "core/scheduler/wakeup.h"
#include "core/scheduler/work_token.h"
#include "core/sync/condition_variable.h"

namespace takeaway {

enum class Phase : uint8_t { kOpen, kDraining, kDiscarding };

// Thread-safe. It starts suspended: no worker may take a task.
class TerminationDetector {
 public:
  TerminationDetector(RunState& run_state, uint32_t worker_count,
                      bool is_oneshot)
      : run_state_(run_state),
        is_oneshot_(is_oneshot),
        keep_alive_count_(worker_count) {}

  // Returns an empty token once the scheduler has closed.
  WorkToken TryAcquire() { return TryAcquireUnless(kClosed); }
  // Also while it is suspended, as between two runs.
  WorkToken TryAcquireToRunTasks() {
    return TryAcquireUnless(kClosed | kSuspended);
  }
  Wakeup Release(WorkToken token);
  // For a caller that holds another token.
  void ReleaseNested(WorkToken token);

  bool is_closed() const { return (state_.Load(kAcquire) & kClosed) != 0; }
  bool is_suspended() const {
    return (state_.Load(kRelaxed) & kSuspended) != 0;
  }
  bool is_run_active() const { return is_run_active_.Load(kRelaxed); }
  Phase phase() const { return phase_.Load(kRelaxed); }
  // Whether tasks are dropped instead of run.
  bool is_dropping_tasks() const {
    return run_state_.is_cancelled() || phase() == Phase::kDiscarding;
  }

  // A keep-alive holds a one-shot scheduler open without being work. Each
  // enqueuer has one, as does each worker until it first asks for a task.
  // TryAddKeepAlive fails after a shutdown or the close.
  bool TryAddKeepAlive();
  Wakeup RemoveKeepAlive();

  // Lets workers take tasks.
  Wakeup Resume();
  // Returns kOk or kClosed. After kOk, is_run_active() holds until the run
  // ends, and GetRunOutcome then returns its outcome.
  Status BeginRun();
  Status GetRunOutcome();

  // A wait for idleness is AddIdleWaiter, CheckIdle and then WaitIdle.
  struct IdleWaiter : ListLinks<IdleWaiter> {
    std::optional<Status> outcome;
  };
  void AddIdleWaiter(IdleWaiter& waiter);
  Status WaitIdle(IdleWaiter& waiter, TimePoint deadline);

  // Both return kOk after a change, kPending after none, or kClosed.
  Status Cancel(Status reason);
  Status TightenCutoff(Rank cutoff);
  // Never returns to an earlier phase.
  void AdvancePhase(Phase phase);
  // If there is no token: reports to the waiters, ends the run, or closes.
  Wakeup CheckIdle();

  // Library threads are counted until their stop hooks have run. TryAddThreads
  // fails once the scheduler has closed, since a join may have returned.
  bool TryAddThreads(uint32_t count);
  void RemoveThread();
  // Returns kOk, kTimedOut, or kPending if the phase is not `expected_phase`.
  Status WaitClosed(TimePoint deadline, Phase expected_phase);

 private:
  static constexpr uint64_t kClosed = 1;
  static constexpr uint64_t kSuspended = 2;
  static constexpr uint64_t kOneToken = 4;

  WorkToken TryAcquireUnless(uint64_t flags);
  // Returns true if no token is left.
  bool Subtract(WorkToken token);
  Status TakeOutcome() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  RunState& run_state_;
  const bool is_oneshot_;

  // Written under the mutex, and seldom.
  Atomic<Phase> phase_{Phase::kOpen};
  Atomic<bool> is_run_active_{false};

  // The release in Subtract pairs with the acquire in CheckIdle, which orders a
  // task's end before its report. Each release that clears kSuspended pairs
  // with the acquire in TryAcquireUnless.
  alignas(kCacheLineBytes) Atomic<uint64_t> state_{kSuspended};

  alignas(kCacheLineBytes) Mutex mutex_;
  ConditionVariable changed_;
  IntrusiveList<IdleWaiter> idle_waiters_ ABSL_GUARDED_BY(mutex_);
  uint64_t keep_alive_count_ ABSL_GUARDED_BY(mutex_);
  uint32_t thread_count_ ABSL_GUARDED_BY(mutex_) = 0;
  Status run_outcome_ ABSL_GUARDED_BY(mutex_) = Status::kOk;
  bool is_close_reported_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_TERMINATION_DETECTOR_H_
