// The jobs that first parked or yielded on one worker, until they end. A parked
// job is in no queue, so this list lets a discard find it, and holds a token so
// that a drain waits for it.
#ifndef TAKEAWAY_CORE_EXECUTOR_SUSPENDED_JOBS_H_
#define TAKEAWAY_CORE_EXECUTOR_SUSPENDED_JOBS_H_

#include "absl/functional/function_ref.h"
#include "core/base/compiler.h"
#include "core/base/intrusive_list.h"
#include "core/executor/job.h"
#include "core/scheduler/scheduler.h"
#include "core/sync/mutex.h"

namespace takeaway {

// Thread-safe. Each job in it has one reference.
class alignas(kCacheLineBytes) SuspendedJobs {
 public:
  // For both, the caller holds a token and has claimed `job`.
  void Add(Job& job, Scheduler& scheduler) {
    MutexLock lock(mutex_);
    if (jobs_.empty()) token_ = scheduler.TryAcquireToken();
    jobs_.PushBack(&job);
    job.Retain();
  }
  void Remove(Job& job, Scheduler& scheduler) {
    MutexLock lock(mutex_);
    jobs_.Remove(&job);
    job.Release();
    if (jobs_.empty()) scheduler.ReleaseToken(std::move(token_));
  }

  void ForEach(absl::FunctionRef<void(Job&)> visit) {
    MutexLock lock(mutex_);
    for (Job* job = jobs_.front(); job != nullptr; job = job->next) visit(*job);
  }

 private:
  Mutex mutex_;
  IntrusiveList<Job> jobs_ ABSL_GUARDED_BY(mutex_);
  WorkToken token_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_SUSPENDED_JOBS_H_
