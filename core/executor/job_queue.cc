#include "core/executor/job_queue.h"

#include <algorithm>
#include <new>
#include <utility>

namespace takeaway {
namespace {

// The priority of a JobRef that is handed out only when no other is queued.
constexpr int64_t kLowestPriority = INT64_MIN;

}  // namespace

// Every job has ended, but these lists may still refer to some.
JobQueue::~JobQueue() {
  for (Job* next = cancelled_.TakeAll().job(); next != nullptr;) {
    std::exchange(next, CancelledStack::GetNext(*next))->Release();
  }
  for (const ExecutorWorker& worker : workers_) {
    for (const JobRef& ref : worker.postponed) ref.job().Release();
  }
}

ExecutorStats JobQueue::GetStats() const {
  using enum JobMetric;
  const auto sum = [this](JobMetric metric) -> uint64_t {
    int64_t total = shared_metrics_.Get(metric);
    for (const ExecutorWorker& worker : workers_)
      total += worker.metrics.Get(metric);
    return std::max<int64_t>(total, 0);
  };
  ExecutorStats stats = {.running = sum(kRunning),
                         .parked = sum(kParked),
                         .ended = sum(kEnded),
                         .failed = sum(kFailed),
                         .cancelled = sum(kCancelled),
                         .queued_ns = sum(kQueuedNanoseconds)};
  const uint64_t spawned = sum(kSpawned);
  stats.queued =
      spawned - std::min(spawned, stats.running + stats.parked + stats.ended);
  return stats;
}

bool JobQueue::TryReserveCapacity(bool may_exceed) {
  size_t count = unstarted_count_.Load(kRelaxed);
  while (may_exceed || count < capacity_) {
    if (unstarted_count_.CompareExchange(count, count + 1, kRelaxed))
      return true;
  }
  return false;
}

void JobQueue::Schedule(ExecutorThread* thread, Job& job, uint32_t epoch) {
  // A single worker keeps an exact order, so there a job does not overtake
  // those in the inbox.
  if (thread != nullptr && thread->worker != nullptr &&
      (workers_.size() > 1 || !inbox_.HasWork()) &&
      thread->worker->worker->Push(
          JobRef(job, epoch, job.spec().priority).task()) == Status::kOk) {
    return;
  }
  // The inbox needs no memory.
  if (!job.MarkInInbox()) {
    job.Release();
  } else if (thread != nullptr) {
    inbox_.PushWithToken(job);
  } else {
    inbox_.PushSuspended(job);
  }
}

void JobQueue::ScheduleWoken(ExecutorThread* thread, Job& job, uint32_t epoch) {
  GetMetrics(thread).Add(JobMetric::kParked, -1);
  job.Retain();
  Schedule(thread, job, epoch);
}

// A job that yields goes behind its equals, which alone would let it starve
// every job of lower priority. So once in kYieldInterval yields it is
// postponed: it is queued with kLowestPriority, and regains its own as soon as
// the worker starts a job that it has been delaying.
void JobQueue::ScheduleYielded(ExecutorThread& thread, Job& job,
                               uint32_t epoch) {
  if (epoch % kYieldInterval != 0 || thread.worker == nullptr ||
      !TryPostpone(*thread.worker, job, epoch)) {
    Schedule(&thread, job, epoch);
  }
}

bool JobQueue::TryPostpone(ExecutorWorker& worker, Job& job, uint32_t epoch) {
  const int64_t priority = job.spec().priority;
  std::vector<JobRef>& postponed = worker.postponed;
  while (!postponed.empty() && postponed.back().ReleaseIfStale())
    postponed.pop_back();
  if (!postponed.empty() && postponed.back().priority() > priority)
    return false;
  try {
    postponed.emplace_back(job, epoch, priority);
  } catch (const std::bad_alloc&) {
    return false;
  }
  // The caller's own reference keeps the job alive until the Retain.
  if (worker.worker->Push(JobRef(job, epoch, kLowestPriority).task()) !=
      Status::kOk) {
    postponed.pop_back();
    return false;
  }
  job.Retain();
  return true;
}

[[gnu::noinline]] void JobQueue::ResumePostponed(ExecutorThread& thread,
                                                 int64_t min_priority) {
  std::vector<JobRef>& postponed = thread.worker->postponed;
  const auto first =
      std::ranges::lower_bound(postponed, min_priority, {}, &JobRef::priority);
  for (const JobRef& ref : std::span(first, postponed.end())) {
    if (ref.ReleaseIfStale()) continue;
    Schedule(&thread, ref.job(), ref.epoch());
    CountStaleRef(thread);
  }
  postponed.erase(first, postponed.end());
  if (postponed.empty() && postponed.capacity() > kMinStaleCount)
    postponed = std::vector<JobRef>();
}

bool JobQueue::AddCancelled(ExecutorThread* thread, Job& job,
                            JobState previous) {
  if (previous.holds_capacity) ReleaseCapacity();
  if (previous.stage == Stage::kParked) {
    // One thread takes the whole of `cancelled_`. With a JobRef, the others can
    // end the job too.
    ++previous.epoch;
    ScheduleWoken(thread, job, previous.epoch);
  }
  job.Retain();
  if (cancelled_.Push(job).job() != nullptr) return false;
  scheduler_.submitter().NotifyWorkSourceReady();
  return true;
}

std::optional<JobState> JobQueue::TryClaimJob(Job& job,
                                              std::optional<uint32_t> epoch) {
  const std::optional<JobState> previous = job.TryClaim(epoch);
  if (previous && previous->holds_capacity) ReleaseCapacity();
  return previous;
}

bool JobQueue::TryClaim(ExecutorThread& thread, const JobRef& ref) {
  const std::optional<JobState> previous = TryClaimJob(ref.job(), ref.epoch());
  if (!previous) return false;
  if (!thread.worker->postponed.empty()) [[unlikely]] {
    // Another yielding job of the same priority is no reason to resume: two of
    // them could starve the rest by taking turns.
    const int64_t priority = ref.priority();
    if (!previous->has_yielded || priority == kLowestPriority) {
      ResumePostponed(thread, kLowestPriority);
    } else if (priority != INT64_MAX) {
      ResumePostponed(thread, priority + 1);
    }
  }
  return true;
}

bool JobQueue::TryClaimOutOfOrder(ExecutorThread& thread, Job& job) {
  if (!TryClaimJob(job, std::nullopt)) return false;
  CountStaleRef(thread);
  return true;
}

void JobQueue::ClaimCancelledJobs(ExecutorThread& thread,
                                  absl::FunctionRef<void(Job&)> end) {
  if (!HasCancelledJobs()) return;
  for (Job* next = CancelledStack::Reverse(cancelled_.TakeAll().job());
       next != nullptr;) {
    Job& job = *std::exchange(next, CancelledStack::GetNext(*next));
    if (TryClaimOutOfOrder(thread, job)) end(job);
    job.Release();
  }
}

// A stale JobRef keeps its job's memory until it is handed out, which under a
// stream of better jobs, or behind a job that keeps waiting for its children,
// is never. So the stale ones are removed from every queue, once they number
// half of what the last removal left behind: a constant cost for each, and a
// queue that only shrinks is compacted as it halves.
void JobQueue::CountStaleRef(ExecutorThread& thread) {
  ExecutorWorker* const worker = thread.worker;
  Atomic<int64_t>& countdown =
      worker != nullptr ? worker->stale_countdown : shared_stale_countdown_;
  if (countdown.FetchSub(1, kRelaxed) != 1) return;
  // Most of an owner's stale refs are in its own queue, so it passes over other
  // short queues.
  const size_t kept_count =
      inbox_.RemoveStale() +
      scheduler_.RemoveTasksIf(
          [](const char* task) {
            return JobRef::FromTask(task).ReleaseIfStale();
          },
          worker != nullptr ? worker->worker : nullptr,
          /*min_remote_count=*/worker != nullptr ? 2 * kMinStaleCount : 0);
  countdown.Store(kMinStaleCount + static_cast<int64_t>(kept_count / 2),
                  kRelaxed);
}

WorkSource::PollResult JobQueue::Poll(TimePoint now, ChunkCache& cache) {
  PollResult result = inbox_.HasWork() ? inbox_.Poll(now, cache) : PollResult();
  result.has_urgent_work |= HasCancelledJobs();
  return result;
}

}  // namespace takeaway
