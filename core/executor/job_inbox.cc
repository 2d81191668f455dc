#include "core/executor/job_inbox.h"

#include <iterator>
#include <optional>
#include <utility>

#include "core/executor/job_ref.h"
#include "core/executor/job_slab_pool.h"

namespace takeaway {

// A job that a waiter has run may still be here when the scheduler closes.
JobInbox::~JobInbox() {
  MutexLock lock(mutex_);
  AppendToList(stack_.TakeAll().job());
  while (Job* job = PopOldest()) job->Release();
}

void JobInbox::Open() {
  MutexLock lock(mutex_);
  token_ = scheduler_.TryAcquireToken();
}

void JobInbox::Close() {
  stack_.SetFlags(kClosed | kPollRequested);
  scheduler_.submitter().NotifyWorkSourceReady();
}

// Only the push that gives the inbox work notifies the workers. Once the job is
// visible it may end, and its executor be destroyed, so that push needs a
// CallGuard.
bool JobInbox::Push(Job& job, bool ignores_close) {
  std::optional<CallGuard> guard;
  Stack::Head head = stack_.LoadHead();
  do {
    if (head.HasFlag(kClosed) && !ignores_close) return false;
    if (!NeedsPoll(head) && !guard) guard.emplace(scheduler_.active_calls());
  } while (!stack_.TryPush(job, head));
  if (!NeedsPoll(head)) scheduler_.submitter().NotifyWorkSourceReady();
  return true;
}

[[gnu::noinline]] void JobInbox::PushWithToken(Job& job) {
  if (TryPush(job)) return;
  MutexLock lock(mutex_);
  if (!token_) token_ = scheduler_.TryAcquireToken();
  Push(job, /*ignores_close=*/true);
}

void JobInbox::AppendToList(Job* newest) {
  if (newest == nullptr) return;
  (oldest_ != nullptr ? Stack::GetNext(*newest_) : oldest_) =
      Stack::Reverse(newest);
  newest_ = newest;
}

Job* JobInbox::PopOldest() {
  return oldest_ != nullptr ? std::exchange(oldest_, Stack::GetNext(*oldest_))
                            : nullptr;
}

// Moves jobs from the chain at `newest` to the front of `refs`, and returns the
// rest of the chain, for which there was no memory. A long chain is not in the
// cache, so it is walked only once.
[[gnu::flatten]] Job* JobInbox::PrependRefs(Job* newest, TaskList& refs,
                                            ChunkCache& cache) {
  constexpr size_t kGroupCount = Tune<size_t>(64, {.stress = 3, .model = 1});
  while (newest != nullptr &&
         cache.ReserveFor(kGroupCount * sizeof(JobRef), 0)) {
    JobRef group[kGroupCount];
    JobRef* first = std::end(group);
    while (newest != nullptr && first != group) {
      Job& job = *std::exchange(newest, Stack::GetNext(*newest));
      if (newest != nullptr)
        JobSlab::PrefetchNeighbour(&job, -JobSlab::kPrefetchDistance,
                                   kCacheLineBytes);
      // A thread that queued the job again while it was here relies on this
      // entry.
      const JobState state = job.UnmarkInInbox();
      if (state.stage == Stage::kQueued) {
        *--first = JobRef(job, state.epoch, job.spec().priority);
      } else {
        job.Release();
      }
    }
    refs.PushFront({reinterpret_cast<char*>(first),
                    reinterpret_cast<char*>(std::end(group))},
                   cache);
  }
  return newest;
}

WorkSource::PollResult JobInbox::Poll(TimePoint now, ChunkCache& cache) {
  MutexLock lock(mutex_);
  const Stack::Head head = stack_.TakeAll(/*kept_flags=*/kClosed);
  TaskList refs;
  if (oldest_ == nullptr) {
    AppendToList(PrependRefs(head.job(), refs, cache));
  } else {
    AppendToList(head.job());
    if (cache.Reserve(1))
      AppendToList(PrependRefs(Stack::Reverse(std::exchange(oldest_, nullptr)),
                               refs, cache));
  }

  if (oldest_ != nullptr) {
    stack_.SetFlags(kPollRequested);
  } else if (head.HasFlag(kClosed)) {
    // Not the last token: the caller has one.
    scheduler_.ReleaseToken(std::move(token_));
  }
  // A spawner that outpaces the polls would otherwise notify a worker of every
  // few jobs.
  if (refs.bytes() > sizeof(JobRef))
    ready_time_.Store(now + InjectionQueue::kStreamDelay, kRelaxed);
  return {std::move(refs), /*has_urgent_work=*/oldest_ != nullptr};
}

Job* JobInbox::TakeOldest() {
  if (!stack_.LoadHead().HasFlag(kPollRequested)) return nullptr;
  MutexLock lock(mutex_);
  Job* const job = PopOldest();
  if (job != nullptr) job->UnmarkInInbox();
  return job;
}

size_t JobInbox::RemoveStale() {
  MutexLock lock(mutex_);
  // The workers have been notified of these jobs, and the flag keeps that in
  // force.
  if (!HasWork()) return 0;
  stack_.SetFlags(kPollRequested);
  AppendToList(stack_.TakeAll(/*kept_flags=*/kClosed | kPollRequested).job());

  size_t kept_count = 0;
  for (Job* next = std::exchange(oldest_, nullptr); next != nullptr;) {
    Job& job = *std::exchange(next, Stack::GetNext(*next));
    // Unless its flag can be set again, another thread has just pushed it anew.
    if (job.state().stage != Stage::kQueued &&
        (job.UnmarkInInbox().stage != Stage::kQueued || !job.MarkInInbox())) {
      job.Release();
      continue;
    }
    Stack::GetNext(job) = nullptr;
    AppendToList(&job);
    ++kept_count;
  }
  return kept_count;
}

}  // namespace takeaway
