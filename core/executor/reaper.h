// Ends cancelled jobs on a spare thread while every worker is inside a job.
//
// Ordinarily a worker ends them before its next job. The thread that cancels
// adds the job to the queue, issues a full fence and counts the idle workers. A
// worker stops being idle, issues a full fence and checks for cancelled jobs
// before it starts a batch. Whichever of the two sees the other requests the
// reaper. If no spare thread is available, the next one to exit repeats the
// request.
#ifndef TAKEAWAY_CORE_EXECUTOR_REAPER_H_
#define TAKEAWAY_CORE_EXECUTOR_REAPER_H_

#include <cstdint>

#include "core/executor/job_queue.h"
#include "core/executor/job_runner.h"
#include "core/executor/spare_threads.h"
#include "core/executor/thread_registry.h"

namespace takeaway {

// Thread-safe. It takes no lock to make a request.
class Reaper {
 public:
  Reaper(Scheduler& scheduler, const JobQueue& queue, JobRunner& runner,
         SpareThreads& spares, ThreadRegistry& registry)
      : scheduler_(scheduler),
        queue_(queue),
        runner_(runner),
        spares_(spares),
        registry_(registry) {}

  // Call after adding a cancelled job, when a worker stops being idle, and when
  // a spare thread exits.
  void RequestIfNeeded() {
    if (queue_.HasCancelledJobs() &&
        scheduler_.idle_workers().CountIdleThreads() == 0)
      Request();
  }
  // Call once the scheduler has closed.
  void Stop();

 private:
  enum State : uint32_t { kNoThread, kRequested, kWaiting };

  void Request();
  void RunThread();
  bool AcceptRequest();
  bool WaitForRequest();
  void EndCancelledJobs(ExecutorThread& thread);

  Scheduler& scheduler_;
  const JobQueue& queue_;
  JobRunner& runner_;
  SpareThreads& spares_;
  ThreadRegistry& registry_;
  // The release in Request pairs with the acquire in AcceptRequest.
  Atomic<uint32_t> state_{kNoThread};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_REAPER_H_
