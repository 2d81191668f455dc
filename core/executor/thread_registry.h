// The threads that are running on behalf of one executor.
#ifndef TAKEAWAY_CORE_EXECUTOR_THREAD_REGISTRY_H_
#define TAKEAWAY_CORE_EXECUTOR_THREAD_REGISTRY_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/intrusive_list.h"
#include "core/executor/executor_thread.h"
#include "core/executor/wait_graph.h"
#include "core/scheduler/callback_runner.h"
#include "core/sync/mutex.h"

namespace takeaway {

// Thread-safe.
class ThreadRegistry {
 public:
  ThreadRegistry(Executor& executor, const ThreadConfig& config,
                 const CallbackRunner& callbacks, WaitGraph& wait_graph)
      : executor_(executor),
        config_(config),
        callbacks_(callbacks),
        wait_graph_(wait_graph),
        stack_bytes_(GetStackBytes(config.options)) {}

  // Makes the calling thread an ExecutorThread, and calls `body` between its
  // start and stop hooks.
  void RunThread(ExecutorThread::Role role, uint32_t worker_index,
                 absl::FunctionRef<void(ExecutorThread&)> body);

  // A frame that is pushed later sees the caller's earlier writes.
  void CancelRunningJobs();

 private:
  Executor& executor_;
  const ThreadConfig& config_;
  const CallbackRunner& callbacks_;
  WaitGraph& wait_graph_;
  const size_t stack_bytes_;
  const FenceKind fence_kind_ = SelectFenceKind();

  Mutex mutex_;
  IntrusiveList<ExecutorThread> threads_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_THREAD_REGISTRY_H_
