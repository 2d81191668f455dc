// A queue as seen from outside its workers. It owns the components and connects
// them; none of them refers back to it. A call means what the tq_queue_ call of
// the same name does.
#ifndef TAKEAWAY_CORE_SCHEDULER_SCHEDULER_H_
#define TAKEAWAY_CORE_SCHEDULER_SCHEDULER_H_

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <vector>

#include "core/platform/fork_generation.h"
#include "core/scheduler/call_guard.h"
#include "core/scheduler/submitter.h"
#include "core/scheduler/thread_pool.h"
#include "core/scheduler/worker.h"

namespace takeaway {

class Scheduler {
 public:
  // The error is kNoMemory.
  static std::expected<std::unique_ptr<Scheduler>, Status> Create(
      SchedulerConfig config);
  // `cpu_count` workers can run at once.
  Scheduler(SchedulerConfig config, uint32_t cpu_count);
  // Only after CheckCanDestroy has returned true.
  ~Scheduler();
  bool CheckCanDestroy();

  static Scheduler* FromHandle(tq_queue* handle) {
    return reinterpret_cast<Scheduler*>(handle);
  }
  tq_queue* handle() { return reinterpret_cast<tq_queue*>(this); }
  bool is_inherited() const { return fork_generation_.is_inherited(); }
  const SchedulerConfig& config() const { return config_; }
  Submitter& submitter() { return submitter_; }
  Worker& worker(uint32_t index) { return *workers_[index]; }
  IdleWorkers& idle_workers() { return idle_workers_; }
  TraceRecorder& trace() { return trace_; }
  const CallbackRunner& callbacks() const { return callbacks_; }
  ActiveCalls& active_calls() { return active_calls_; }

  // A scheduler is driven in one of three ways: Run, Start, or AttachWorker.
  Status Run();
  // Given a `body`, thread i runs that instead of Worker::Execute, and calls
  // RunUntil on worker(i).
  Status Start(ThreadPool::ThreadBody body = nullptr);
  std::expected<Worker*, Status> AttachWorker(uint32_t index);
  // As tq_worker_run.
  Status RunWorker(Worker& worker);

  Status WaitIdle(Duration timeout);
  Status Cancel(Status reason);
  Status SetCutoff(const char* key);
  void Shutdown(Phase phase);
  bool is_shut_down() const { return termination_.phase() != Phase::kOpen; }
  bool is_closed() const { return termination_.is_closed(); }
  Status Join(Duration timeout);

  // Of one worker, or the total for kAnyWorker.
  QueueStats GetStats(uint32_t worker_index);

  // While a token lives the scheduler is not idle, and does not close. The
  // token is empty if it has closed.
  WorkToken TryAcquireToken() { return termination_.TryAcquire(); }
  void ReleaseToken(WorkToken token) {
    idle_workers_.Wake(termination_.Release(std::move(token)));
  }

  // Removes most queued tasks that match, and returns about how many are left.
  // It skips other workers with fewer than `min_remote_count` tasks, to save
  // their process fences. The caller holds a token, and owns `own_worker`
  // unless that is null.
  size_t RemoveTasksIf(TaskPredicate predicate, Worker* own_worker,
                       size_t min_remote_count);

 private:
  enum class Driver : uint8_t { kNone, kRun, kStart, kCaller };

  // Both set the last error if they return false.
  bool CheckOutsideCallback() const;
  bool CheckCanExecute() const;
  Status SetDriver(Driver driver, ThreadPool::ThreadBody body = nullptr)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void PostRequestToAll(uint32_t requests);
  Status ApplyRunStateChange(Status change);
  bool DropRemainingTasks();

  const ForkGeneration fork_generation_;
  const SchedulerConfig config_;
  const OrderingPolicy ordering_;
  const FenceKind fence_kind_;
  std::vector<WorkerSlot*> slots_;
  RunState run_state_;
  TraceRecorder trace_;
  ChunkPool pool_;
  const CallbackRunner callbacks_;
  IdleWorkers idle_workers_;
  CapacityLimiter capacity_;
  TerminationDetector termination_;
  InjectionQueue injection_;
  ActiveCalls active_calls_;
  Submitter submitter_;
  std::vector<std::unique_ptr<Worker>> workers_;
  ThreadPool thread_pool_;

  Atomic<uint64_t> dropped_by_join_count_{0};
  Mutex mutex_;
  Driver driver_ ABSL_GUARDED_BY(mutex_) = Driver::kNone;
  bool is_inside_run_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_SCHEDULER_H_
