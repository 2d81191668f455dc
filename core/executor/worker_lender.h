// Passes each worker between threads, so that a job that blocks does not hold
// up the others.
//
// Every thread that is not detached belongs to one worker, and is in one of
// three states: active, while it runs jobs or looks for one; blocked, inside a
// wait; or idle. The aim is one active thread for each worker, which owns it.
//
// A thread that blocks pauses the worker, gives it up, and makes an idle or new
// thread active. When its wait ends it becomes active at once, with the worker
// if that is free and otherwise without. While a worker has several active
// threads, `is_release_requested` is set, and each of them becomes idle when
// its current job ends, until one is left. That one takes the worker. The
// primary thread is preferred, so that spare threads stay idle and exit.
//
// `mutex_` guards all of this, and orders one owner's use of a worker before
// the next owner's. Only the executor's own threads lock it.
#ifndef TAKEAWAY_CORE_EXECUTOR_WORKER_LENDER_H_
#define TAKEAWAY_CORE_EXECUTOR_WORKER_LENDER_H_

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/executor/executor_thread.h"
#include "core/executor/spare_threads.h"
#include "core/scheduler/scheduler.h"
#include "core/sync/condition_variable.h"

namespace takeaway {

// What a thread does when it becomes active, before it takes jobs from the
// queue.
struct Assignment {
  // Takes a reference to each job, and a token. The caller holds a token
  // already.
  void Acquire(Scheduler& scheduler) {
    for (Job* job : {claimed_job, parked_job, waiting_job}) {
      if (job != nullptr) job->Retain();
    }
    SetChildrenAssigned(true);
    token = scheduler.TryAcquireToken();
  }
  // Releases the jobs, and returns the token.
  WorkToken Release() {
    SetChildrenAssigned(false);
    for (Job** job : {&claimed_job, &parked_job, &waiting_job}) {
      if (*job != nullptr) std::exchange(*job, nullptr)->Release();
    }
    return std::move(token);
  }
  void SetChildrenAssigned(bool is_assigned) const {
    if (parked_job == nullptr) return;
    parked_job->SetChildrenAssigned(is_assigned);
    if (includes_siblings) waiting_job->SetChildrenAssigned(is_assigned);
  }

  Job* claimed_job = nullptr;  // to run
  // The descendants of `parked_job` are run while it is parked, and then, with
  // `includes_siblings`, some of those of `waiting_job`.
  Job* parked_job = nullptr;
  Job* waiting_job = nullptr;
  bool includes_siblings = false;
  WorkToken token;  // if there is a job
};

enum class LendResult : uint8_t {
  kOk,
  // Every spare thread is in use. The next to finish a job takes over a worker
  // that has no active thread.
  kAtLimit,
  // The limit is reached only because of the reaper, or of a thread that is
  // exiting.
  kBrieflyAtLimit,
  kRefusedBySystem,
};

class WorkerLender {
 public:
  // The body of a new spare thread, which is active for that worker.
  using SpareMain =
      std::function<void(uint32_t worker_index, Assignment assignment)>;

  // Each worker's primary thread counts as active from the start.
  WorkerLender(std::span<ExecutorWorker> workers, Scheduler& scheduler,
               SpareThreads& spares, SpareMain spare_main);

  // ---- Inside a wait ----

  // Active to blocked. The thread then has a token of its own.
  void Block(ExecutorThread& thread);
  // Blocked to active.
  void Unblock(ExecutorThread& thread);
  // Makes a thread active for the worker, unless it has one.
  LendResult EnsureActiveThread(uint32_t worker_index);
  // Makes one more thread active. It takes `assignment` only if it succeeds.
  LendResult Assign(uint32_t worker_index, Assignment& assignment);
  bool may_start_spares() const { return spares_.max_count() != 0; }

  // ---- Between jobs ----

  // For a new thread: takes its worker, if that is free.
  void Attach(ExecutorThread& thread);
  // Gives up the thread's worker, and keeps it idle until it should be active.
  // It then has the worker if that is free, and perhaps an assignment. Returns
  // false if the thread should exit.
  bool WaitUntilActive(ExecutorThread& thread, Assignment& assignment);
  // Call once the scheduler has closed.
  void Close();

 private:
  struct IdleThread : ListLinks<IdleThread> {
    ExecutorThread& thread;
    Assignment& assignment;
    ConditionVariable changed;
    bool is_activated = false;
  };
  struct WorkerThreads {
    uint32_t active_count = 1;
    bool has_owner = false;
    IdleThread* idle_primary = nullptr;
    IntrusiveList<IdleThread> idle_spares;
  };

  void ReleaseWorker(ExecutorThread& thread)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void TakeWorkerIfFree(ExecutorThread& thread)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  LendResult ActivateThread(uint32_t worker_index, Assignment& assignment)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  IdleThread* PopIdleThread(uint32_t worker_index)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  IdleThread* PopAnyIdleSpare() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  LendResult StartSpare(uint32_t worker_index, Assignment& assignment)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool TryMoveToUnservedWorker(ExecutorThread& thread)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void UpdateReleaseRequest(uint32_t worker_index)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::span<ExecutorWorker> workers_;
  Scheduler& scheduler_;
  SpareThreads& spares_;
  const SpareMain spare_main_;

  Mutex mutex_;
  std::vector<WorkerThreads> worker_threads_ ABSL_GUARDED_BY(mutex_);
  uint32_t spare_count_ ABSL_GUARDED_BY(mutex_) = 0;  // not yet told to exit
  // False only if no failure has left a worker without an active thread.
  bool may_have_unserved_worker_ ABSL_GUARDED_BY(mutex_) = false;
  bool is_closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_WORKER_LENDER_H_
