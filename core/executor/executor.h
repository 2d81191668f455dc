// Jobs on a scheduler of their own. This class owns the executor's components
// and connects them. A call means what the tq_executor_ or tq_job_ call of the
// same name does.
#ifndef TAKEAWAY_CORE_EXECUTOR_EXECUTOR_H_
#define TAKEAWAY_CORE_EXECUTOR_EXECUTOR_H_

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <vector>

#include "core/executor/job_allocator.h"
#include "core/executor/job_waiter.h"
#include "core/executor/reaper.h"
#include "core/executor/thread_loop.h"
#include "core/scheduler/scheduler.h"

namespace takeaway {

struct ExecutorConfig {
  uint32_t worker_count = 1;
  uint32_t max_spare_thread_count = 0;
  size_t capacity = 0;  // 0: unbounded
  ThreadConfig threads;
  WaitGraph* wait_graph = nullptr;  // required; outlives the executor
};

class Executor {
 public:
  // The error is kNoMemory or kSystem.
  static std::expected<std::unique_ptr<Executor>, Status> Create(
      ExecutorConfig config);
  // Starts no thread.
  Executor(ExecutorConfig config, uint32_t cpu_count);
  // Only after Scheduler::CheckCanDestroy has returned true.
  ~Executor();

  bool is_inherited() const { return scheduler_.is_inherited(); }
  Scheduler& scheduler() { return scheduler_; }

  // Sets *handle, unless `handle` is null, before the job can run.
  Status Spawn(const JobSpec& spec, tq_job** handle);
  void Shutdown(Phase phase);
  Status Join(Duration timeout);
  ExecutorStats GetStats() const { return queue_.GetStats(); }

  // The job's executor may have been destroyed.
  static Status Wait(Job& job, Duration timeout);
  static void Wake(Job& job);
  static void Cancel(Job& job);
  // Whether the job's `run` callback is on the calling thread's stack.
  static bool IsInsideRun(const Job& job);

 private:
  SchedulerConfig MakeSchedulerConfig();
  void RunThread(ExecutorThread::Role role, uint32_t worker_index,
                 Assignment assignment);
  // Returns null unless the calling thread is inside one of this executor's
  // jobs.
  ExecutorThread* FindCallingThread() const;

  const ExecutorConfig config_;
  JobAllocator allocator_;
  std::vector<ExecutorWorker> workers_;
  JobQueue queue_;
  Scheduler scheduler_;
  SpareThreads spares_;
  ThreadRegistry registry_;
  JobRunner runner_;
  WorkerLender lender_;
  Reaper reaper_;
  const JobWaiter::Services waiter_services_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_EXECUTOR_H_
