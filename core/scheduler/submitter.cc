#include "core/scheduler/submitter.h"

#include <optional>

namespace takeaway {

Submitter::Submitter(const Services& services)
    : termination_(services.termination),
      is_bounded_(services.capacity.is_bounded()),
      fence_kind_(services.fence_kind),
      shared_queue_(services.injection.shared_queue()),
      ordering_(services.ordering),
      slots_(services.slots),
      pool_(services.pool),
      idle_workers_(services.idle_workers),
      injection_(services.injection),
      capacity_(services.capacity),
      callbacks_(services.callbacks),
      active_calls_(services.active_calls) {}

Submitter::~Submitter() {
  while (Enqueuer* enqueuer = enqueuers_.PopFront()) delete enqueuer;
  while (Enqueuer* enqueuer = retired_enqueuers_.PopFront()) delete enqueuer;
}

Status Submitter::Submit(Enqueuer* enqueuer, TaskSpan tasks, Duration timeout) {
  ProducerQueue& queue = enqueuer != nullptr ? enqueuer->queue : shared_queue_;
  const uint32_t preferred_worker =
      enqueuer != nullptr ? enqueuer->preferred_worker : kAnyWorker;
  if (termination_.phase() != Phase::kOpen) return Status::kClosed;
  if (!is_bounded_ && !tasks.empty())
    return Deliver(queue, preferred_worker, tasks);
  if (termination_.is_closed()) return Status::kClosed;
  if (tasks.empty()) return Status::kOk;

  const size_t count = tasks.size() / task_size();
  if (count > capacity_.capacity()) {
    return RejectCall("count is {}; it must be at most the capacity, {}", count,
                      capacity_.capacity());
  }
  Status status = capacity_.Reserve(count, 0ns);
  std::optional<CallGuard> guard;
  // A callback never waits: its own worker may be the only one that can free
  // capacity.
  if (status == Status::kFull && timeout != 0ns &&
      callbacks_.FindScope() == nullptr) {
    guard.emplace(active_calls_);
    status = capacity_.Reserve(count, timeout);
  }
  if (status != Status::kOk) return status;
  status = Deliver(queue, preferred_worker, tasks);
  if (status != Status::kOk)
    capacity_.AdjustCount(-static_cast<int64_t>(count));
  return status;
}

Status Submitter::Deliver(ProducerQueue& queue, uint32_t preferred_worker,
                          TaskSpan tasks) {
  std::optional<CallGuard> guard;
  const Status status = injection_.Push(queue, tasks, [&] {
    guard.emplace(active_calls_);
    RequestRefreshes(preferred_worker, ordering_.injection_request());
  });
  if (guard) NotifyIdleWorkers(preferred_worker);
  return status;
}

void Submitter::NotifyWorkSourceReady() {
  RequestRefreshes(kAnyWorker, kTasksInjected);
  NotifyIdleWorkers(kAnyWorker);
}

// Every running worker checks the injection queue when its budget ends. A few
// are asked to do so now, in case their tasks have become slow and some of them
// are blocked.
void Submitter::RequestRefreshes(uint32_t preferred_worker, uint32_t request) {
  const uint32_t first =
      preferred_worker != kAnyWorker
          ? preferred_worker
          : request_count_.FetchAdd(1, kRelaxed) % ordering_.worker_count();
  slots_[first]->PostRequest(request);
  // A worker that is not a victim refreshes for its next task in any case.
  uint32_t remaining_count = StealPolicy::kIdleProbeCount;
  idle_workers_.victims().ForEachAfter(first, [&](uint32_t index) {
    if (index != first) slots_[index]->PostRequest(request);
    return --remaining_count != 0;
  });
}

void Submitter::NotifyIdleWorkers(uint32_t preferred_worker) {
  // Pairs with the fence in IdleWorkers::Wake, which follows the end of a
  // suspension.
  FullFence();
  if (!termination_.is_suspended())
    idle_workers_.NotifyWorkAvailable(preferred_worker);
}

std::expected<Submitter::Enqueuer*, Status> Submitter::CreateEnqueuer(
    uint32_t preferred_worker) {
  MutexLock lock(mutex_);
  if (retired_enqueuers_.empty()) {
    auto enqueuer = TryMakeUnique<Enqueuer>(*this, pool_, fence_kind_);
    if (enqueuer == nullptr) return std::unexpected(Status::kNoMemory);
    retired_enqueuers_.PushBack(enqueuer.release());
  }
  if (!termination_.TryAddKeepAlive()) return std::unexpected(Status::kClosed);
  Enqueuer* const enqueuer = retired_enqueuers_.PopFront();
  enqueuer->preferred_worker = preferred_worker;
  enqueuers_.PushBack(enqueuer);
  return enqueuer;
}

void Submitter::DestroyEnqueuer(Enqueuer& enqueuer) {
  const CallGuard guard(active_calls_);
  enqueuer.queue.Retire();
  {
    MutexLock lock(mutex_);
    enqueuers_.Remove(&enqueuer);
    retired_enqueuers_.PushBack(&enqueuer);
  }
  idle_workers_.Wake(termination_.RemoveKeepAlive());
}

size_t Submitter::CountQueuedTasks() {
  size_t bytes = shared_queue_.GetQueuedBytes();
  MutexLock lock(mutex_);
  for (const auto* list : {&enqueuers_, &retired_enqueuers_}) {
    for (Enqueuer* enqueuer = list->front(); enqueuer != nullptr;
         enqueuer = enqueuer->next) {
      bytes += enqueuer->queue.GetQueuedBytes();
    }
  }
  return bytes / task_size();
}

}  // namespace takeaway
