// One of the scheduler's workers, with the executor's state for it.
// WorkerLender decides which thread owns it.
#ifndef TAKEAWAY_CORE_EXECUTOR_EXECUTOR_WORKER_H_
#define TAKEAWAY_CORE_EXECUTOR_EXECUTOR_WORKER_H_

#include <cstdint>
#include <vector>

#include "core/base/tuning.h"
#include "core/executor/job_cache.h"
#include "core/executor/job_metrics.h"
#include "core/executor/job_ref.h"
#include "core/executor/suspended_jobs.h"
#include "core/scheduler/worker.h"

namespace takeaway {

// The JobRefs that must become stale before the stale ones are removed, at the
// least.
inline constexpr int64_t kMinStaleCount =
    Tune<int64_t>(1024, {.stress = 3, .model = 1});

struct ExecutorWorker {
  // The owner's.
  Worker* worker = nullptr;
  JobCache job_cache;
  JobMetrics metrics{/*is_shared=*/false};  // any thread reads them
  Atomic<int64_t> stale_countdown{kMinStaleCount};
  // Yielding jobs that are letting others run, in rising order of priority.
  std::vector<JobRef> postponed;

  // Any executor thread's.
  SuspendedJobs suspended;
  // The owner should give the worker up before its next job. WorkerLender's
  // mutex orders it, and the fence in IdleWorkers::WakeWorker carries it to an
  // idle owner.
  Atomic<bool> is_release_requested{false};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_EXECUTOR_WORKER_H_
