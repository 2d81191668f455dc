#include "core/executor/worker_lender.h"

#include <algorithm>
#include <cassert>
#include <memory>
#include <utility>

namespace takeaway {
namespace {

// How long a spare thread stays idle before it exits.
constexpr Duration kSpareIdleTimeout =
    Tune<Duration>(100ms, {.stress = 2ms, .model = 64ns});

}  // namespace

WorkerLender::WorkerLender(std::span<ExecutorWorker> workers,
                           Scheduler& scheduler, SpareThreads& spares,
                           SpareMain spare_main)
    : workers_(workers),
      scheduler_(scheduler),
      spares_(spares),
      spare_main_(std::move(spare_main)),
      worker_threads_(workers.size()) {}

void WorkerLender::Block(ExecutorThread& thread) {
  if (thread.is_detached) return;
  if (!thread.token) thread.token = scheduler_.TryAcquireToken();
  if (thread.worker != nullptr) thread.worker->worker->Pause();
  MutexLock lock(mutex_);
  ReleaseWorker(thread);
  assert(worker_threads_[thread.worker_index].active_count > 0);
  --worker_threads_[thread.worker_index].active_count;
  UpdateReleaseRequest(thread.worker_index);
}

void WorkerLender::Unblock(ExecutorThread& thread) {
  if (thread.is_detached) return;
  MutexLock lock(mutex_);
  ++worker_threads_[thread.worker_index].active_count;
  UpdateReleaseRequest(thread.worker_index);
  TakeWorkerIfFree(thread);
}

LendResult WorkerLender::EnsureActiveThread(uint32_t worker_index) {
  MutexLock lock(mutex_);
  Assignment none;
  return worker_threads_[worker_index].active_count != 0
             ? LendResult::kOk
             : ActivateThread(worker_index, none);
}

LendResult WorkerLender::Assign(uint32_t worker_index, Assignment& assignment) {
  MutexLock lock(mutex_);
  return ActivateThread(worker_index, assignment);
}

void WorkerLender::Attach(ExecutorThread& thread) {
  MutexLock lock(mutex_);
  TakeWorkerIfFree(thread);
}

bool WorkerLender::WaitUntilActive(ExecutorThread& thread,
                                   Assignment& assignment) {
  if (thread.worker != nullptr) thread.worker->worker->Pause();
  MutexLock lock(mutex_);
  ReleaseWorker(thread);
  if (is_closed_) return false;
  WorkerThreads& threads = worker_threads_[thread.worker_index];
  if (threads.active_count == 1 && threads.idle_primary == nullptr) {
    assert(!threads.has_owner);
    TakeWorkerIfFree(thread);
    return true;
  }

  if (--threads.active_count == 0)
    ActivateThread(thread.worker_index, assignment);  // the primary
  const bool is_primary = thread.is_primary();
  if (!is_primary && TryMoveToUnservedWorker(thread)) return true;
  IdleThread idle = {.thread = thread, .assignment = assignment};
  if (is_primary) {
    threads.idle_primary = &idle;
  } else {
    threads.idle_spares.PushBack(&idle);
  }
  UpdateReleaseRequest(thread.worker_index);

  const TimePoint deadline =
      is_primary ? kNoDeadline : ReadClock() + kSpareIdleTimeout;
  while (!idle.is_activated && !is_closed_ &&
         idle.changed.Wait(mutex_, deadline)) {
  }
  if (idle.is_activated) {
    TakeWorkerIfFree(thread);
  } else if (is_primary) {
    threads.idle_primary = nullptr;
  } else {
    threads.idle_spares.Remove(&idle);
    --spare_count_;
  }
  return idle.is_activated;
}

void WorkerLender::Close() {
  MutexLock lock(mutex_);
  if (std::exchange(is_closed_, true)) return;
  for (const WorkerThreads& threads : worker_threads_) {
    if (threads.idle_primary != nullptr)
      threads.idle_primary->changed.NotifyAll();
    for (IdleThread* idle = threads.idle_spares.front(); idle != nullptr;
         idle = idle->next) {
      idle->changed.NotifyAll();
    }
  }
}

// The caller has paused the worker.
void WorkerLender::ReleaseWorker(ExecutorThread& thread) {
  if (std::exchange(thread.worker, nullptr) != nullptr)
    worker_threads_[thread.worker_index].has_owner = false;
}

void WorkerLender::TakeWorkerIfFree(ExecutorThread& thread) {
  if (!std::exchange(worker_threads_[thread.worker_index].has_owner, true)) {
    thread.worker = &workers_[thread.worker_index];
  }
}

// A spare thread keeps the index that it started with, so another worker's is
// the last resort.
LendResult WorkerLender::ActivateThread(uint32_t worker_index,
                                        Assignment& assignment) {
  IdleThread* idle = PopIdleThread(worker_index);
  const LendResult result =
      idle != nullptr ? LendResult::kOk : StartSpare(worker_index, assignment);
  if (result != LendResult::kOk) {
    idle = PopAnyIdleSpare();
    may_have_unserved_worker_ |= idle == nullptr;
    if (idle == nullptr) return result;
  }
  if (idle != nullptr) {
    idle->thread.worker_index = worker_index;
    idle->assignment = std::exchange(assignment, {});
    idle->is_activated = true;
    idle->changed.NotifyAll();
  }
  ++worker_threads_[worker_index].active_count;
  UpdateReleaseRequest(worker_index);
  return LendResult::kOk;
}

// The latest spare thread comes first, so that the others reach their timeouts.
WorkerLender::IdleThread* WorkerLender::PopIdleThread(uint32_t worker_index) {
  WorkerThreads& threads = worker_threads_[worker_index];
  if (threads.idle_primary != nullptr)
    return std::exchange(threads.idle_primary, nullptr);
  IdleThread* const idle = threads.idle_spares.back();
  if (idle != nullptr) threads.idle_spares.Remove(idle);
  return idle;
}

WorkerLender::IdleThread* WorkerLender::PopAnyIdleSpare() {
  for (WorkerThreads& threads : worker_threads_) {
    if (!threads.idle_spares.empty()) return threads.idle_spares.PopFront();
  }
  return nullptr;
}

LendResult WorkerLender::StartSpare(uint32_t worker_index,
                                    Assignment& assignment) {
  struct Arguments {
    uint32_t worker_index;
    Assignment assignment;
  };
  Arguments* const arguments = TryMakeUnique<Arguments>(worker_index).release();
  if (arguments == nullptr) return LendResult::kRefusedBySystem;
  arguments->assignment = std::exchange(assignment, {});
  const Status status = spares_.Start(worker_index, [this, arguments] {
    const std::unique_ptr<Arguments> owned(arguments);
    spare_main_(owned->worker_index, std::move(owned->assignment));
  });
  if (status == Status::kOk) {
    ++spare_count_;
    return LendResult::kOk;
  }
  assignment = std::move(arguments->assignment);
  delete arguments;
  if (status != Status::kFull) return LendResult::kRefusedBySystem;
  return spare_count_ == spares_.max_count() ? LendResult::kAtLimit
                                             : LendResult::kBrieflyAtLimit;
}

// For a spare thread that has just stopped being active.
bool WorkerLender::TryMoveToUnservedWorker(ExecutorThread& thread) {
  if (!may_have_unserved_worker_) return false;
  const auto threads =
      std::ranges::find(worker_threads_, 0U, &WorkerThreads::active_count);
  may_have_unserved_worker_ = threads != worker_threads_.end();
  if (threads == worker_threads_.end()) return false;
  UpdateReleaseRequest(thread.worker_index);
  thread.worker_index =
      static_cast<uint32_t>(threads - worker_threads_.begin());
  ++threads->active_count;
  TakeWorkerIfFree(thread);
  return true;
}

void WorkerLender::UpdateReleaseRequest(uint32_t worker_index) {
  const WorkerThreads& threads = worker_threads_[worker_index];
  const bool is_requested =
      threads.active_count > 1 || threads.idle_primary != nullptr;
  const bool was_requested =
      workers_[worker_index].is_release_requested.Exchange(is_requested,
                                                           kRelaxed);
  if (is_requested && !was_requested && threads.has_owner) {
    scheduler_.idle_workers().WakeWorker(worker_index);
  }
}

}  // namespace takeaway
