#include "core/scheduler/dispatcher.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace takeaway {

Dispatcher::Dispatcher(const Services& services, OwnedSlot& slot,
                       WorkerState& state, TaskBudget& budget, Stealer& stealer,
                       Searcher& searcher, Refresher& refresher)
    : ordering_(services.ordering),
      callbacks_(services.callbacks),
      idle_workers_(services.idle_workers),
      slot_(slot),
      state_(state),
      budget_(budget),
      stealer_(stealer),
      searcher_(searcher),
      refresher_(refresher),
      drop_buffer_bytes_(ordering_.max_batch_count() * ordering_.task_size()),
      drop_buffer_(drop_buffer_bytes_) {}

Status Dispatcher::RunUntil(Waiter& waiter) {
  for (SearchState search;;) {
    if (!state_.is_active()) {
      const Status status = searcher_.FindWork(waiter, search);
      if (status != Status::kOk) return status;
    }
    DeferredActions deferred = {{{drop_buffer_.data(), drop_buffer_bytes_}}};
    if (const size_t count = AcquireTasks(waiter, search, deferred)) {
      if (!waiter.ConsumeTasks(count)) return Status::kOk;
      search = {};
    }
    if (!deferred.drop_list.empty())
      slot_.metrics().dropped.Add(callbacks_.CallDrop(deferred.drop_list));
    if (deferred.has_urgent_work) return Status::kPending;
  }
}

// Moves the next tasks to the waiter's buffer, refreshing if necessary, and
// returns their number. After 0, either `deferred` is not empty or the worker
// is inactive.
size_t Dispatcher::AcquireTasks(const Waiter& waiter, SearchState& search,
                                DeferredActions& deferred) {
  OwnedSlot::Guard core = slot_.Lock();
  LocalQueue& queue = core->queue();
  if (!core.had_request(kTakeRequests) && budget_.remaining() > 0 &&
      (queue.has_batch() || refresher_.TryRefill(*core))) {
    return budget_.HandOutSpan(queue, waiter.buffer(), waiter.max_count());
  }

  // With more workers than processors, the kernel would often preempt a worker
  // while its local queue is locked, where no thief can reach it. So a worker
  // that is ahead yields with the queue unlocked. A polled worker's thread has
  // other work, and does not.
  const bool may_yield =
      ordering_.yields_when_ahead() && waiter.timeout() != 0ns;
  if (may_yield && stealer_.IsYieldDue(refresher_.batch_start_time())) {
    stealer_.CancelYield();
    refresher_.EndBatch();
    core->InvalidateStealBuffer();
    core.YieldUnlocked();
  }

  refresher_.Refresh(*core, std::exchange(search.candidate, {}), may_yield,
                     deferred);
  if (deferred.empty() && !queue.has_batch()) {
    UnlockWithoutWork(core);
    return 0;
  }
  const size_t count =
      deferred.empty()
          ? budget_.HandOutSpan(queue, waiter.buffer(), waiter.max_count())
          : 0;
  UnlockWithWork(core);
  return count;
}

void Dispatcher::UnlockWithWork(OwnedSlot::Guard& core) {
  const bool is_new_victim =
      !core->is_victim() && core->HasTasks() && core->TryMarkHasTasks();
  const bool is_published = core->is_published();
  // The capacity omits the tasks of the budget, so that a worker that blocks in
  // one of them never keeps a submitter waiting.
  core->PublishCounts(
      static_cast<size_t>(std::max<int64_t>(budget_.remaining(), 0)));
  slot_.metrics().run.Set(budget_.total_used());
  slot_.metrics().idle_time.Stop(refresher_.batch_start_time());
  core.Unlock();
  state_.StopSearching();
  if (is_new_victim) idle_workers_.NotifyNewVictim();
  if (is_published) idle_workers_.NotifyOneParked();
}

void Dispatcher::UnlockWithoutWork(OwnedSlot::Guard& core) {
  assert(!core->HasTasks() && budget_.remaining() == 0);
  WorkToken victim_token = core->TakeTokenIfEmpty();
  refresher_.ResetHistory();
  core->PublishCounts();
  core->queue().chunk_cache().ReleaseIfPoolIsLarge();
  core.Unlock();
  state_.Deactivate(std::move(victim_token));
}

}  // namespace takeaway
