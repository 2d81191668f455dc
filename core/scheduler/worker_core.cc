#include "core/scheduler/worker_core.h"

#include <cassert>
#include <utility>

namespace takeaway {

WorkerCore::WorkerCore(uint32_t index, const Services& services,
                       AsymmetricLock& lock, StealBuffer& steal_buffer,
                       Counter& queued_count)
    : queue_(services.ordering, services.pool),
      index_(index),
      lock_(lock),
      steal_buffer_(steal_buffer),
      queued_count_(queued_count),
      ordering_(services.ordering),
      termination_(services.termination),
      idle_workers_(services.idle_workers),
      injection_(services.injection),
      capacity_(services.capacity) {}

bool WorkerCore::TryMarkHasTasks() {
  if (is_victim()) return true;
  token_ = termination_.TryAcquire();
  if (!is_victim()) return false;
  lock_.ClearFlags(kHasNoTasks);
  idle_workers_.AddVictim(index_);
  return true;
}

WorkToken WorkerCore::TakeTokenIfEmpty() {
  if (!is_victim() || HasTasks()) return {};
  idle_workers_.RemoveVictim(index_);
  lock_.SetFlags(kHasNoTasks);
  return std::move(token_);
}

void WorkerCore::Publish(size_t max_count) {
  assert(!is_published_);
  if (ordering_.worker_count() == 1 && max_count == 0) return;
  StealBatch batch =
      max_count == 0 ? StealBatch() : queue_.SplitStealBatch(max_count);
  if (batch.tasks.empty()) {
    SetHint(PriorityHint::None());
    return;
  }
  SetHint(ordering_.MakeHint(batch.tasks));
  steal_buffer_.Publish(std::move(batch));
  is_published_ = true;
}

void WorkerCore::ReclaimStealBatch() {
  if (std::exchange(is_published_, false)) {
    queue_.RestoreStealBatch(steal_buffer_.Reclaim());
  }
}

void WorkerCore::InvalidateStealBuffer() {
  ReclaimStealBatch();
  SetHint({PriorityHint::Unknown().best, steal_buffer_.hint().worst});
}

void WorkerCore::FlushToBacklog(bool regroup) {
  if (TaskList overflow = queue_.TakeOverflow(injection_.overflow_bytes());
      !overflow.empty()) {
    ShareOverflow(std::move(overflow));
  }
  queue_.FlushToBacklog(regroup);
}

void WorkerCore::AddSourceTasks(TaskList tasks) {
  if (tasks.bytes() > injection_.overflow_bytes()) {
    ShareOverflow(std::move(tasks));
  } else if (!tasks.empty()) {
    queue_.AddInjected(std::move(tasks));
  }
}

// No polled worker is pending while this one is a victim, and a scheduler with
// a WorkSource has no polled workers.
void WorkerCore::ShareOverflow(TaskList tasks) {
  injection_.PushOverflow(std::move(tasks));
  idle_workers_.NotifyThreadsOfWork();
}

void WorkerCore::DropTasks(DropList& drop_list) {
  ReclaimStealBatch();
  queue_.DropTasks(drop_list);
}

void WorkerCore::CountPushes(size_t count) {
  if (!capacity_.is_bounded()) return;
  uncounted_push_count_ += count;
  if (uncounted_push_count_ < ordering_.max_budget()) return;
  queue_.CountPushes(uncounted_push_count_);
  capacity_.AdjustCount(
      static_cast<int64_t>(std::exchange(uncounted_push_count_, 0)));
}

void WorkerCore::PublishCounts(size_t excluded_count) {
  PublishQueuedCount();
  if (!capacity_.is_bounded()) return;
  uncounted_push_count_ = 0;
  capacity_.AdjustCount(queue_.SyncCount(excluded_count));
}

void WorkerCore::FinishRemoteAccess() {
  PublishCounts();
  if (WorkToken token = TakeTokenIfEmpty()) {
    queue_.chunk_cache().ReleaseIfPoolIsLarge();
    termination_.ReleaseNested(std::move(token));
  }
}

}  // namespace takeaway
