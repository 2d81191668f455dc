// Runs a claimed job once, and then parks it, queues it again or ends it.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_RUNNER_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_RUNNER_H_

#include <span>

#include "core/executor/executor_thread.h"
#include "core/executor/job_queue.h"
#include "core/scheduler/scheduler.h"

namespace takeaway {

// Thread-safe. `thread` is the calling thread, which holds a token and a
// reference to the job.
class JobRunner {
 public:
  JobRunner(Scheduler& scheduler, std::span<ExecutorWorker> workers,
            JobQueue& queue)
      : scheduler_(scheduler), workers_(workers), queue_(queue) {}

  // From now on a job ends as cancelled instead of running.
  // ThreadRegistry::CancelRunningJobs must follow, and orders the flag.
  void StartDiscarding() { is_discarding_.Store(true, kRelaxed); }
  bool is_discarding() const { return is_discarding_.Load(kRelaxed); }

  // The jobs that it spawns are left in Job::children if it does not end, or if
  // `keeps_children`.
  void Run(ExecutorThread& thread, Job& job, bool keeps_children = false);
  void EndCancelledJobs(ExecutorThread& thread);
  // Runs one job of `parent.children`, if it is queued, and returns false if
  // there is none. With `adopts`, that job's own children take its place in the
  // list.
  bool RunNextChild(ExecutorThread& thread, Job& parent, bool adopts);

 private:
  Status CallRun(ExecutorThread& thread, Job& job);
  bool TrySuspend(ExecutorThread& thread, JobFrame& frame);
  void End(ExecutorThread& thread, JobFrame& frame, Status result,
           bool keeps_children);

  Scheduler& scheduler_;
  const std::span<ExecutorWorker> workers_;
  JobQueue& queue_;
  Atomic<bool> is_discarding_{false};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_RUNNER_H_
