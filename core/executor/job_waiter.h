// A wait for a job from inside another job.
//
// With no timeout and enough stack, the waiter runs a queued job itself.
// Otherwise it blocks, lends its worker to a spare thread, and gives that
// thread the job. No other job ever runs on its stack, since it may hold a
// lock. For the same reason it does not rely on the spare thread, which may be
// blocked on that lock: each time the job is queued again, the waiter runs it
// or finds it another thread.
//
// If the job is parked, the spare thread starts with the descendants of both
// jobs, which are likely to wake it. Taking the queue in order would start
// every other waiting parent first, and need a thread for each.
//
// If no thread can be had, the waiter runs the job itself if the stack allows,
// and otherwise blocks.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_WAITER_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_WAITER_H_

#include <cstdint>
#include <utility>

#include "core/executor/job_queue.h"
#include "core/executor/job_runner.h"
#include "core/executor/wait_graph.h"
#include "core/executor/worker_lender.h"

namespace takeaway {

// One object for each wait, on the waiting thread's stack.
class JobWaiter {
 public:
  // Those of the waiting thread's executor. `job` may belong to another.
  struct Services {
    Scheduler& scheduler;
    JobQueue& queue;
    JobRunner& runner;
    WorkerLender& lender;
    WaitGraph& wait_graph;
  };

  JobWaiter(const Services& services, ExecutorThread& thread, Job& job,
            TimePoint deadline)
      : services_(services),
        thread_(thread),
        job_(job),
        deadline_(deadline),
        is_same_executor_(&GetExecutor(job) == &thread.executor()) {}
  JobWaiter(const JobWaiter&) = delete;
  JobWaiter& operator=(const JobWaiter&) = delete;
  ~JobWaiter() { Unblock(); }

  // Returns kOk once the job has ended, kTimedOut, or kInvalid if the wait
  // would close a cycle.
  Status Wait();

 private:
  void RunQueuedJob(JobState state);
  bool TryRunOnSpareThread();
  bool TryAssignDescendants();
  LendResult Assign(Assignment assignment);
  bool TryWaitForChange(JobState state);
  TimePoint GetRetryDeadline() const;
  bool TryBlock();
  void Unblock();

  const Services& services_;
  ExecutorThread& thread_;
  Job& job_;
  const TimePoint deadline_;
  const bool is_same_executor_;
  bool is_blocked_ = false;
  // The previous wait timed out, and this one has not seen the job queued.
  bool is_polling_ = std::exchange(thread_.frame()->has_timed_out, false);
  bool has_assigned_siblings_ = false;
  uint32_t yield_count_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_WAITER_H_
