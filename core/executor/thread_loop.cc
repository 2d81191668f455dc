#include "core/executor/thread_loop.h"

#include <algorithm>
#include <utility>

namespace takeaway {
namespace {

// How long descendants run ahead of the queue before it is checked for a better
// job.
constexpr Duration kDescendantTimeSlice =
    Tune<Duration>(1ms, {.stress = 10us, .model = 64ns});
// Only this many descendants pass on their own children, so that an endless
// chain of them cannot starve the queue.
constexpr uint32_t kMaxAdoptionCount = Tune<uint32_t>(4096, {.model = 4});

// Takes the worker's next JobRef, if there is one, without waiting.
class PeekWaiter final : public Waiter {
 public:
  explicit PeekWaiter(JobRef& ref) : Waiter(ref.task(), 1, kNoTimeout) {}

  bool IsDone() const override { return true; }
  bool ConsumeTasks(size_t /*count*/) override { return false; }
};

}  // namespace

void ThreadLoop::Run(Assignment assignment) {
  services_.lender.Attach(thread_);
  do {
    RunAssignment(assignment);
    DispatchJobs();
  } while (services_.lender.WaitUntilActive(thread_, assignment));
}

void ThreadLoop::RunAssignment(Assignment& assignment) {
  thread_.token = std::move(assignment.token);
  if (assignment.claimed_job != nullptr)
    services_.runner.Run(thread_, *assignment.claimed_job);
  if (assignment.parked_job != nullptr) RunDescendants(assignment);
  thread_.token.Merge(assignment.Release());
  services_.scheduler.ReleaseToken(std::move(thread_.token));
}

// These jobs inherit the priority of the job that waits for them. A better job
// cannot run on this thread in between, since it might block on a lock that the
// waiter holds. So the thread detaches instead, and another takes over the
// worker.
void ThreadLoop::RunDescendants(const Assignment& assignment) {
  Job& parked_job = *assignment.parked_job;
  const int64_t priority = std::max(parked_job.spec().priority,
                                    assignment.waiting_job->spec().priority);
  bool includes_siblings = assignment.includes_siblings;
  TimePoint slice_end = ReadClock() + kDescendantTimeSlice;
  for (uint32_t count = 0; parked_job.state().stage == Stage::kParked;
       ++count) {
    const bool adopts = count < kMaxAdoptionCount;
    if (!services_.runner.RunNextChild(thread_, parked_job, adopts) &&
        !(includes_siblings && services_.runner.RunNextChild(
                                   thread_, *assignment.waiting_job, adopts))) {
      break;
    }
    if (!HasPassed(slice_end)) continue;
    slice_end = ReadClock() + kDescendantTimeSlice;
    if (thread_.worker == nullptr || !IsBetterJobQueued(priority)) continue;
    includes_siblings = false;
    services_.lender.Block(thread_);
    thread_.is_detached = services_.lender.EnsureActiveThread(
                              thread_.worker_index) == LendResult::kOk;
    if (!thread_.is_detached) services_.lender.Unblock(thread_);
  }
  if (std::exchange(thread_.is_detached, false))
    services_.lender.Unblock(thread_);
}

// Puts the next JobRef behind its equals. Cancelled jobs count as better.
bool ThreadLoop::IsBetterJobQueued(int64_t priority) {
  JobRef ref;
  PeekWaiter waiter(ref);
  do {
    const Status status = thread_.worker->worker->RunUntil(waiter);
    if (status != Status::kOk) return status == Status::kPending;
  } while (ref.ReleaseIfStale());
  services_.queue.Schedule(&thread_, ref.job(), ref.epoch());
  return ref.priority() > priority;
}

// Returns once the thread has lost its worker or should release it, or the
// scheduler has closed.
void ThreadLoop::DispatchJobs() {
  while (thread_.worker != nullptr && !IsDone()) {
    const Status status = thread_.worker->worker->RunUntil(*this);
    if (status == Status::kPending) RunUrgentJobs();
    services_.scheduler.ReleaseToken(std::move(thread_.token));
    if (services_.scheduler.is_closed()) {
      services_.lender.Close();
      services_.reaper.Stop();
      return;
    }
    if (status == Status::kClosed) services_.reaper.RequestIfNeeded();
  }
}

void ThreadLoop::RunUrgentJobs() {
  services_.runner.EndCancelledJobs(thread_);
  // There was no memory for its JobRef.
  if (Job* job = services_.queue.inbox().TakeOldest()) {
    if (services_.queue.TryClaimOutOfOrder(thread_, *job))
      services_.runner.Run(thread_, *job);
    job->Release();
  }
}

[[gnu::flatten]] bool ThreadLoop::ConsumeTasks(size_t /*count*/) {
  services_.reaper.RequestIfNeeded();
  for (;;) {
    Job& job = ref_.job();
    if (services_.queue.TryClaim(thread_, ref_))
      services_.runner.Run(thread_, job);
    job.Release();
    if (MustLeaveDispatcher()) return false;
    if (!thread_.worker->worker->TryTakeFromBatch<FixedSize<sizeof(JobRef)>>(
            ref_.task()))
      return true;
    JobSlab::PrefetchNeighbour(&ref_.job(), JobSlab::kPrefetchDistance);
  }
}

}  // namespace takeaway
