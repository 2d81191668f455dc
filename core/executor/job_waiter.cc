#include "core/executor/job_waiter.h"

#include <algorithm>
#include <utility>

namespace takeaway {
namespace {

// The eighths of its stack that a thread may have used and still run a job
// inside a wait: by choice, and when there is no other thread.
constexpr size_t kPreferredStackEighths = 4;
constexpr size_t kMaxStackEighths = 7;

// How long a job that keeps yielding is left to the queue's order.
constexpr Duration kYieldPause =
    Tune<Duration>(1ms, {.stress = 100us, .model = 16ns});
// How often a waiter that found no spare thread tries again.
constexpr Duration kRetryInterval =
    Tune<Duration>(10ms, {.stress = 1ms, .model = 64ns});
// Longer than a reaper with nothing to do takes to exit.
constexpr Duration kMaxShortageTime = Tune<Duration>(1s, {.model = 64ns});

}  // namespace

Status JobWaiter::Wait() {
  for (JobState state = job_.state(); state.stage != Stage::kEnded;
       state = job_.state()) {
    if (HasPassed(deadline_)) {
      thread_.frame()->has_timed_out = true;
      return Status::kTimedOut;
    }
    if (is_same_executor_ && state.stage == Stage::kQueued) {
      RunQueuedJob(state);
    } else if (!TryWaitForChange(state)) {
      return RejectCall(
          "the wait would close a cycle: job cannot end until the calling job "
          "does");
    }
  }
  return Status::kOk;
}

// A queued job is on no thread's stack, so TryBlock finds no cycle here.
void JobWaiter::RunQueuedJob(JobState state) {
  is_polling_ = false;
  // The job may be yielding until some other job has run.
  if (state.has_yielded && ++yield_count_ % kYieldInterval == 0 &&
      services_.lender.may_start_spares() && TryBlock() &&
      services_.lender.EnsureActiveThread(thread_.worker_index) ==
          LendResult::kOk) {
    job_.WaitForEnd(std::min(deadline_, ReadClock() + kYieldPause));
    return;
  }

  if (!services_.queue.TryClaimOutOfOrder(thread_, job_)) return;
  const bool prefers_inline = deadline_ == kNoDeadline &&
                              thread_.IsStackUsageBelow(kPreferredStackEighths);
  if (!prefers_inline && TryRunOnSpareThread()) return;
  if (thread_.IsStackUsageBelow(kMaxStackEighths) && !HasPassed(deadline_)) {
    Unblock();
    services_.runner.Run(thread_, job_);
    return;
  }
  const uint32_t epoch = job_.Unclaim().epoch;
  job_.Retain();
  services_.queue.Schedule(&thread_, job_, epoch);
  job_.WaitForEnd(GetRetryDeadline());
}

// Running the job inline would ignore the timeout, so a shortage that is about
// to end is waited out.
[[gnu::noinline]] bool JobWaiter::TryRunOnSpareThread() {
  if (!TryBlock()) return false;
  const TimePoint deadline =
      std::min(deadline_, ReadClock() + kMaxShortageTime);
  for (Backoff backoff;; backoff.Wait()) {
    const LendResult result = Assign({.claimed_job = &job_});
    if (result != LendResult::kBrieflyAtLimit || HasPassed(deadline))
      return result == LendResult::kOk;
  }
}

// The job's own children get a thread each time that it parks, since the active
// one may be blocked by the waiter. Its siblings are less likely to wake it, so
// they get one only once in a wait. A loop of timeouts would still add a thread
// for each, so it leaves them to the thread that is running them.
bool JobWaiter::TryAssignDescendants() {
  JobFrame& frame = *thread_.frame();
  frame.PublishChildren();
  const bool includes_siblings =
      !has_assigned_siblings_ && !frame.job.children.empty();
  if (job_.children.empty() && !includes_siblings) return true;
  if (is_polling_ &&
      (job_.state().are_children_assigned ||
       (job_.children.empty() && frame.job.state().are_children_assigned))) {
    return false;
  }
  const bool is_assigned =
      Assign({.parked_job = &job_,
              .waiting_job = &frame.job,
              .includes_siblings = includes_siblings}) == LendResult::kOk;
  has_assigned_siblings_ |= is_assigned && includes_siblings;
  return is_assigned;
}

// The wait may end before the spare thread has started, so that thread needs
// references and a token of its own.
LendResult JobWaiter::Assign(Assignment assignment) {
  assignment.Acquire(services_.scheduler);
  const LendResult result =
      services_.lender.Assign(thread_.worker_index, assignment);
  services_.scheduler.ReleaseToken(assignment.Release());
  return result;
}

// For a job that this executor cannot run now. Returns false if there is a
// cycle.
[[gnu::noinline]] bool JobWaiter::TryWaitForChange(JobState state) {
  if (!is_blocked_ && job_.SpinWhileUnchanged(state)) return true;
  if (!TryBlock()) return false;
  const bool is_assigned = !is_same_executor_ ||
                           state.stage != Stage::kParked ||
                           TryAssignDescendants();
  const LendResult result =
      services_.lender.EnsureActiveThread(thread_.worker_index);
  const bool must_retry = !is_assigned || (result != LendResult::kOk &&
                                           result != LendResult::kAtLimit);
  const TimePoint deadline = must_retry ? GetRetryDeadline() : deadline_;
  is_same_executor_ ? job_.WaitForChange(state, deadline)
                    : job_.WaitForEnd(deadline);
  return true;
}

TimePoint JobWaiter::GetRetryDeadline() const {
  if (!services_.lender.may_start_spares()) return deadline_;
  return std::min(deadline_, ReadClock() + kRetryInterval);
}

// A timed wait ends in any case, so it is no part of a cycle.
bool JobWaiter::TryBlock() {
  if (is_blocked_) return true;
  if (deadline_ == kNoDeadline &&
      !services_.wait_graph.TryAddWait(thread_, job_))
    return false;
  services_.lender.Block(thread_);
  is_blocked_ = true;
  return true;
}

void JobWaiter::Unblock() {
  if (!std::exchange(is_blocked_, false)) return;
  if (deadline_ == kNoDeadline) services_.wait_graph.RemoveWait(thread_);
  services_.lender.Unblock(thread_);
}

}  // namespace takeaway
