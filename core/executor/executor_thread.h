// The state of one of an executor's threads. It lives on that thread's stack.
#ifndef TAKEAWAY_CORE_EXECUTOR_EXECUTOR_THREAD_H_
#define TAKEAWAY_CORE_EXECUTOR_EXECUTOR_THREAD_H_

#include <cstddef>
#include <cstdint>

#include "core/base/intrusive_list.h"
#include "core/executor/child_list.h"
#include "core/executor/executor_worker.h"
#include "core/scheduler/callback_scope.h"
#include "core/sync/asymmetric_lock.h"

namespace takeaway {

class Executor;

// A job whose `run` or `done` callback is on a thread's stack. A wait may nest
// another.
struct JobFrame {
  void PublishChildren() {
    if (!children.empty())
      job.children.Modify([this](ChildList& list) { list.AddAll(children); });
  }

  Job& job;
  JobFrame* outer = nullptr;
  // Spawned from this frame, and not yet moved to Job::children.
  ChildList children;
  bool has_timed_out = false;  // in its latest wait for another job
};

// Only that thread uses it, except where a comment says otherwise.
class ExecutorThread : public ListLinks<ExecutorThread> {
 public:
  enum class Role : uint8_t {
    kPrimary,  // lives as long as the executor
    kSpare,    // stands in for a thread that waits, and exits when it is idle
    kReaper,   // only ends cancelled jobs, and never owns a worker
  };

  // The thread has about `stack_bytes` of stack below the caller's frame.
  ExecutorThread(Executor& executor, Role role, uint32_t worker_index,
                 size_t stack_bytes, FenceKind fence_kind)
      : is_detached(role == Role::kReaper),
        worker_index(worker_index),
        executor_(executor),
        is_primary_(role == Role::kPrimary),
        stack_top_(GetStackPointer()),
        stack_bytes_(stack_bytes),
        scope_(&kScopeOwner, this),
        frame_lock_(fence_kind) {}

  // Returns null on a thread that belongs to no executor.
  static ExecutorThread* GetCurrent() {
    const CallbackScope* const scope = CallbackScope::Find(&kScopeOwner);
    return scope != nullptr ? static_cast<ExecutorThread*>(scope->context())
                            : nullptr;
  }

  Executor& executor() const { return executor_; }
  bool is_primary() const { return is_primary_; }
  // The innermost frame. Null in a start or stop hook.
  JobFrame* frame() const { return frame_; }

  // Whether less than `eighths` / 8 of the stack is in use. False on a
  // coroutine's stack.
  bool IsStackUsageBelow(size_t eighths) const {
    return stack_top_ - GetStackPointer() < stack_bytes_ / 8 * eighths;
  }

  void PushFrame(JobFrame& frame) {
    frame.job.runner.Store(this, kRelease);
    frame.outer = frame_;
    SetFrame(&frame);
  }
  // Call before the job can be claimed again or be seen to have ended.
  void PopFrame() {
    frame_->job.runner.Store(nullptr, kRelaxed);
    SetFrame(frame_->outer);
  }
  // Any thread. Requests the cancellation of every job on this thread's stack.
  // A frame that is pushed later sees the caller's earlier writes.
  void CancelRunningJobs();

  // WorkerLender does not count it, so it has no worker to lend when it waits.
  bool is_detached;
  uint32_t worker_index;  // of the worker that it owns, or last owned
  ExecutorWorker* worker = nullptr;  // null unless it owns that worker
  // Covers the jobs on its stack once it has given up its worker, whose token
  // did so until then.
  WorkToken token;
  // The job for which it is blocked with no timeout. Under WaitGraph's lock.
  const Job* awaited_job = nullptr;
  [[no_unique_address]] RaceCheck awaited_job_race_check;

 private:
  static constexpr char kScopeOwner = 0;

  [[gnu::always_inline]] static uintptr_t GetStackPointer() {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  }

  void SetFrame(JobFrame* frame) {
    const bool is_fast = frame_lock_.TryLockFast(0);
    if (!is_fast) frame_lock_.Lock();
    race_check_.RecordAccess();
    frame_ = frame;
    is_fast ? frame_lock_.UnlockFast() : frame_lock_.Unlock();
  }

  Executor& executor_;
  const bool is_primary_;
  const uintptr_t stack_top_;
  const size_t stack_bytes_;
  const CallbackScope scope_;
  JobFrame* frame_ = nullptr;  // written under `frame_lock_`
  [[no_unique_address]] RaceCheck race_check_;
  AsymmetricLock frame_lock_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_EXECUTOR_THREAD_H_
