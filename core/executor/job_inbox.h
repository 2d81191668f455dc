// Queued jobs on their way to a worker, from threads that own none.
//
// A push is one compare-and-swap on `stack_`, so the event loop never waits for
// an executor thread. `mutex_` orders only the executor's own threads, which
// move the stack's jobs to a worker's local queue. Jobs that RemoveStale has
// visited, or that found no memory, wait in the list that starts at `oldest_`.
//
// The inbox holds the token that keeps the scheduler open. Close sets kClosed
// in the stack's head, which makes TryPush fail. The worker that then empties
// the inbox releases the token, so every accepted job reaches a worker before
// the scheduler can close.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_INBOX_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_INBOX_H_

#include <cstddef>
#include <cstdint>

#include "core/containers/task_list.h"
#include "core/executor/job_stack.h"
#include "core/scheduler/scheduler.h"
#include "core/sync/mutex.h"

namespace takeaway {

// A job in it has its `is_in_inbox` flag set, and one reference.
class JobInbox {
 public:
  explicit JobInbox(Scheduler& scheduler) : scheduler_(scheduler) {}
  ~JobInbox();

  // Call once, before any other call.
  void Open();
  void Close();
  bool is_closed() const { return stack_.LoadHead().HasFlag(kClosed); }

  // Lock-free. Returns false if the inbox is closed.
  bool TryPush(Job& job) { return Push(job, /*ignores_close=*/false); }
  // Lock-free. For a job that keeps the scheduler open by other means.
  void PushSuspended(Job& job) { Push(job, /*ignores_close=*/true); }
  // For a thread that holds a token. It may lock `mutex_`.
  void PushWithToken(Job& job);

  bool HasWork() const { return NeedsPoll(stack_.LoadHead()); }
  // As WorkSource::GetReadyTime.
  TimePoint GetReadyTime() const {
    return HasWork() ? ready_time_.Load(kRelaxed) : kNoDeadline;
  }

  // The rest are for a thread that holds a token.

  // Returns JobRefs, oldest first. If memory is exhausted, some jobs stay
  // behind, and the result reports urgent work: the worker runs one of them
  // with TakeOldest.
  WorkSource::PollResult Poll(TimePoint now, ChunkCache& cache);
  // Returns null unless a job remained. The caller takes over its
  // reference.
  Job* TakeOldest();
  // Removes the jobs that are no longer queued, and returns how many are left.
  size_t RemoveStale();

 private:
  using Stack = JobStack<&Job::next_in_inbox>;

  static constexpr uintptr_t kClosed = 1;
  // A worker must poll, although the stack may be empty.
  static constexpr uintptr_t kPollRequested = 2;

  static bool NeedsPoll(Stack::Head head) {
    return head.job() != nullptr || head.HasFlag(kPollRequested);
  }
  bool Push(Job& job, bool ignores_close);
  static Job* PrependRefs(Job* newest, TaskList& refs, ChunkCache& cache);
  void AppendToList(Job* newest) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Job* PopOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Scheduler& scheduler_;
  Stack stack_;

  alignas(kCacheLineBytes) Atomic<TimePoint> ready_time_;
  Mutex mutex_;
  Job* oldest_ ABSL_GUARDED_BY(mutex_) = nullptr;
  Job* newest_ ABSL_GUARDED_BY(mutex_) = nullptr;
  WorkToken token_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_INBOX_H_
