// What a primary or spare thread does between its hooks: it takes jobs from its
// worker while it owns one, and otherwise waits for WorkerLender to make it
// active.
#ifndef TAKEAWAY_CORE_EXECUTOR_THREAD_LOOP_H_
#define TAKEAWAY_CORE_EXECUTOR_THREAD_LOOP_H_

#include "core/executor/job_queue.h"
#include "core/executor/job_runner.h"
#include "core/executor/reaper.h"
#include "core/executor/worker_lender.h"
#include "core/scheduler/waiter.h"

namespace takeaway {

// One object for each thread, on its stack.
class ThreadLoop final : private Waiter {
 public:
  struct Services {
    Scheduler& scheduler;
    JobQueue& queue;
    JobRunner& runner;
    WorkerLender& lender;
    Reaper& reaper;
  };

  ThreadLoop(const Services& services, ExecutorThread& thread)
      : Waiter(reinterpret_cast<char*>(&ref_), 1, kNoTimeout),
        services_(services),
        thread_(thread) {}

  // Returns when the thread should exit.
  void Run(Assignment assignment);

 private:
  void RunAssignment(Assignment& assignment);
  void RunDescendants(const Assignment& assignment);
  bool IsBetterJobQueued(int64_t priority);
  void DispatchJobs();
  void RunUrgentJobs();
  // After a wait that gave up the worker, the thread's token is set even if it
  // has the worker again.
  bool MustLeaveDispatcher() const {
    return static_cast<bool>(thread_.token) || IsDone();
  }

  bool IsDone() const override {
    return thread_.worker->is_release_requested.Load(kRelaxed);
  }
  bool ConsumeTasks(size_t count) override;

  const Services services_;
  ExecutorThread& thread_;
  JobRef ref_ = {};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_THREAD_LOOP_H_
