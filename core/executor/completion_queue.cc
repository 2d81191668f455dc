#include "core/executor/completion_queue.h"

#include <utility>

#include "core/base/allocation.h"
#include "core/platform/last_error.h"
#include "core/scheduler/callback_scope.h"

namespace takeaway {

std::expected<std::unique_ptr<CompletionQueue>, Status>
CompletionQueue::Create() {
  if (!ForkGeneration::RegisterForkHandler())
    return std::unexpected(Status::kNoMemory);
  auto event = PollableEvent::Create();
  if (!event) return std::unexpected(ReportSystemError(event.error()));
  auto queue = TryMakeUnique<CompletionQueue>(std::move(*event));
  if (queue == nullptr) return std::unexpected(Status::kNoMemory);
  return queue;
}

// Whoever has dispatched the job may call Close, which must then wait for this
// call and not refuse.
[[gnu::noinline]] void CompletionQueue::Post(Job& job) {
  counts_.FetchSub(kOneExpected - kOnePosting, kRelaxed);
  job.Retain();
  if (!posted_.Push(job).HasFlag(kEventIsSet)) {
    event_.Set();
    posted_.SetFlagsIfNewest(job, kEventIsSet);
  }
  counts_.FetchSub(kOnePosting, kRelease);
}

size_t CompletionQueue::Dispatch(size_t max_count) {
  IntrusiveList<Job> jobs;
  {
    MutexLock lock(dispatch_mutex_);
    event_.Reset();
    for (Job* next = Stack::Reverse(posted_.TakeAll().job());
         next != nullptr;) {
      ready_.PushBack(std::exchange(next, Stack::GetNext(*next)));
    }
    while (jobs.size() < max_count && !ready_.empty())
      jobs.PushBack(ready_.PopFront());
    // This also gives an edge-triggered poller a new edge.
    if (!ready_.empty()) event_.Set();
  }

  const size_t count = jobs.size();
  const CallbackScope scope(this);
  while (Job* job = jobs.PopFront()) {
    // A wait must report the job by now, although its executor thread may not
    // have got that far.
    const Status result = job->state().GetResult();
    if (!job->has_ended()) job->FinishEnd(result);
    try {
      if (job->spec().done != nullptr)
        job->spec().done(std::to_underlying(result), job->spec().user);
    } catch (...) {
      // The result has been reported, so it cannot change.
      SetLastError(Status::kFailed, "{}", DescribeCurrentException());
    }
    job->Release();
  }
  return count;
}

bool CompletionQueue::Close() {
  if (CallbackScope::Find(this) != nullptr) {
    RejectCall(
        "completions cannot be destroyed inside tq_completions_dispatch");
    return false;
  }
  do {
    uint64_t counts = counts_.Load(kAcquire);
    for (Backoff backoff; counts != 0 && counts < kOneExpected;
         counts = counts_.Load(kAcquire)) {
      backoff.Wait();
    }
    if (counts != 0) {
      RejectCall("completions is needed by {} jobs that have not ended",
                 counts / kOneExpected);
      return false;
    }
  } while (Dispatch(SIZE_MAX) != 0);
  return true;
}

}  // namespace takeaway
