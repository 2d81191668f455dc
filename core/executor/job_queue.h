// Where queued jobs wait. The scheduler orders them, as JobRefs keyed by
// priority. A thread that owns a worker pushes to it, and any other goes
// through the JobInbox. A cancelled job also goes on `cancelled_`, so that it
// ends ahead of its JobRef.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_QUEUE_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_QUEUE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/executor/executor_thread.h"
#include "core/executor/job_inbox.h"
#include "core/executor/job_metrics.h"
#include "core/executor/job_stack.h"
#include "core/scheduler/scheduler.h"
#include "core/scheduler/work_source.h"

namespace takeaway {

// A yielding job lets another run once in this many yields.
inline constexpr uint32_t kYieldInterval = Tune<uint32_t>(16, {.model = 2});

// Thread-safe. A `thread` parameter is the calling thread, which holds a token.
// Null stands for a thread outside the executor, whose calls never wait for
// another thread.
class JobQueue final : public WorkSource {
 public:
  JobQueue(Scheduler& scheduler, std::span<ExecutorWorker> workers,
           size_t capacity)
      : scheduler_(scheduler),
        workers_(workers),
        capacity_(capacity),
        inbox_(scheduler) {}
  ~JobQueue();

  JobInbox& inbox() { return inbox_; }
  JobMetrics& GetMetrics(const ExecutorThread* thread) {
    return thread != nullptr && thread->worker != nullptr
               ? thread->worker->metrics
               : shared_metrics_;
  }
  ExecutorStats GetStats() const;

  // ---- The capacity, which counts jobs that have not started ----

  bool is_bounded() const { return capacity_ != 0; }
  // For a bounded queue. With `may_exceed` it always succeeds.
  bool TryReserveCapacity(bool may_exceed);
  void ReleaseCapacity() { unstarted_count_.FetchSub(1, kRelaxed); }

  // ---- Adding jobs ----

  // Takes over a reference to a job that is queued in `epoch`. From outside,
  // the job must be listed in SuspendedJobs.
  void Schedule(ExecutorThread* thread, Job& job, uint32_t epoch);
  // For a job that was parked, and is pinned.
  void ScheduleWoken(ExecutorThread* thread, Job& job, uint32_t epoch);
  // As Schedule, for a job that has yielded.
  void ScheduleYielded(ExecutorThread& thread, Job& job, uint32_t epoch);
  // For a job that Job::Cancel has pinned, with that call's result. Returns
  // true if no other cancelled job was waiting.
  bool AddCancelled(ExecutorThread* thread, Job& job, JobState previous);

  // ---- Claiming jobs ----

  // For a JobRef that the thread's worker has handed out.
  bool TryClaim(ExecutorThread& thread, const JobRef& ref);
  // For a job found in another way, whose JobRef this makes stale.
  bool TryClaimOutOfOrder(ExecutorThread& thread, Job& job);
  bool HasCancelledJobs() const { return !cancelled_.empty(); }
  // Calls `end` with each cancelled job that it can claim, oldest first.
  void ClaimCancelledJobs(ExecutorThread& thread,
                          absl::FunctionRef<void(Job&)> end);

  TimePoint GetReadyTime() const override {
    return HasCancelledJobs() ? TimePoint() : inbox_.GetReadyTime();
  }
  PollResult Poll(TimePoint now, ChunkCache& cache) override;

 private:
  using CancelledStack = JobStack<&Job::next_cancelled>;

  std::optional<JobState> TryClaimJob(Job& job, std::optional<uint32_t> epoch);
  bool TryPostpone(ExecutorWorker& worker, Job& job, uint32_t epoch);
  void ResumePostponed(ExecutorThread& thread, int64_t min_priority);
  void CountStaleRef(ExecutorThread& thread);

  Scheduler& scheduler_;
  const std::span<ExecutorWorker> workers_;
  const size_t capacity_;
  JobInbox inbox_;
  CancelledStack cancelled_;  // each job in it has a reference
  JobMetrics shared_metrics_{/*is_shared=*/true};
  alignas(kCacheLineBytes) Atomic<size_t> unstarted_count_{0};
  Atomic<int64_t> shared_stale_countdown_{kMinStaleCount};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_QUEUE_H_
