// A scheduler's own threads, one for each worker.
#ifndef TAKEAWAY_CORE_SCHEDULER_THREAD_POOL_H_
#define TAKEAWAY_CORE_SCHEDULER_THREAD_POOL_H_

#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <vector>

#include "core/platform/thread.h"
#include "core/scheduler/callback_runner.h"
#include "core/scheduler/config.h"
#include "core/scheduler/termination_detector.h"
#include "core/sync/condition_variable.h"

namespace takeaway {

class ThreadPool {
 public:
  // Runs between the thread's start and stop hooks, and returns once the
  // scheduler has closed.
  using ThreadBody = std::function<void(uint32_t index)>;

  ThreadPool(const ThreadConfig& config, uint32_t worker_count,
             TerminationDetector& termination, const CallbackRunner& callbacks)
      : config_(config),
        termination_(termination),
        callbacks_(callbacks),
        threads_(worker_count) {}

  // Starts a thread for each index from `first_index`: all of them, or after an
  // error none, with no hook called. Calls must not overlap.
  std::expected<void, SystemError> Start(uint32_t first_index, ThreadBody body);
  // Call once the scheduler has closed.
  void Join();

 private:
  enum class Launch : uint8_t { kUndecided, kApproved, kAborted };

  struct Thread {
    ThreadPool* pool;
    uint32_t index;
    std::optional<ThreadHandle> handle;
  };

  void RunThread(uint32_t index);
  void ResetLaunch(uint32_t thread_count);
  std::expected<void, SystemError> WaitForReports();
  bool ReportAndWaitForLaunch(std::expected<void, SystemError> result);
  void DecideLaunch(Launch launch);

  const ThreadConfig& config_;
  TerminationDetector& termination_;
  const CallbackRunner& callbacks_;
  std::vector<Thread> threads_;
  ThreadBody body_;

  Mutex mutex_;
  ConditionVariable all_reported_;
  ConditionVariable launch_decided_;
  uint32_t unreported_count_ ABSL_GUARDED_BY(mutex_) = 0;
  std::expected<void, SystemError> setup_result_ ABSL_GUARDED_BY(mutex_);
  Launch launch_ ABSL_GUARDED_BY(mutex_) = Launch::kUndecided;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_THREAD_POOL_H_
