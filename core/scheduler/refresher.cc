#include "core/scheduler/refresher.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "core/platform/clock.h"

namespace takeaway {
namespace {

// In LIFO order, a task from elsewhere that lies under the worker's own pushes
// starts after both of these.
constexpr Duration kPromotionInterval =
    Tune<Duration>(10ms, {.stress = 0ns, .model = 32ns});
constexpr uint64_t kPromotionTaskCount =
    Tune<uint64_t>(64, {.stress = 4, .model = 2});

// The hint of a worker that publishes only on request. Thieves may run one and
// a half batches past its batch before they ask: each steal separates tasks
// that were neighbours, so a little drift costs less.
PriorityHint ExtrapolateHint(RankRange second_half) {
  const auto [middle, last] = second_half;
  return {last, last + 3 * std::min(last - middle, (kWorstRank - last) / 3)};
}

}  // namespace

Refresher::Refresher(const Services& services, OwnedSlot& slot,
                     WorkerState& state, TaskBudget& budget, BatchSizer& sizer,
                     Stealer& stealer)
    : ordering_(services.ordering),
      run_state_(services.run_state),
      termination_(services.termination),
      idle_workers_(services.idle_workers),
      injection_(services.injection),
      trace_(services.trace),
      slot_(slot),
      state_(state),
      budget_(budget),
      sizer_(sizer),
      stealer_(stealer) {}

void Refresher::Refresh(WorkerCore& core, VictimCandidate candidate,
                        bool may_yield, DeferredActions& deferred) {
  assert(state_.is_active());
  // Another processor was the last to use these two cache lines.
  slot_.PrefetchStealBuffer();
  stealer_.PrefetchNextVictim();
  const TimePoint now = EndBatch();
  slot_.metrics().refreshes.Add();
  const bool was_requested = slot_.HasRequest(kRefreshRequested);
  if (slot_.HasRequest(kTakeRequests | kFifoTasksInjected)) {
    slot_.ClearRequests(kTakeRequests | kFifoTasksInjected);
  }
  LocalQueue& queue = core.queue();

  // 1. Collect the worker's own tasks, and the injected ones, in the backlog.
  const size_t own_count = CollectTasks(core, now, deferred);

  // 2. Steal, if the worker has no task or another has better ones.
  const size_t max_count = deferred.has_urgent_work
                               ? SIZE_MAX
                               : StealTasks(core, now, candidate, may_yield);

  // The run state is read after every task has arrived, so that a cancel or a
  // cutoff applies to each task that was queued after it.
  if (termination_.is_dropping_tasks()) {
    core.DropTasks(deferred.drop_list);
    batch_start_time_ = now;
    return;
  }
  queue.ApplyCutoff(run_state_.cutoff(), deferred.drop_list);

  // 3. Fill the batch.
  const size_t queued_count = queue.CountTasks();
  const size_t batch_count = FillBatch(core, now, queued_count, max_count);

  // 4. Publish the next tasks for thieves.
  PublishTasks(core, queued_count, batch_count, was_requested);
  queue.DropPastCutoff(deferred.drop_list);

  // 5. Grant a budget. A few tasks from elsewhere may need one worker each.
  StartBatch(core, /*one_at_a_time=*/queued_count > own_count &&
                       queued_count <= ordering_.worker_count());
}

// Returns how many of the tasks the worker already had.
size_t Refresher::CollectTasks(WorkerCore& core, TimePoint now,
                               DeferredActions& deferred) {
  LocalQueue& queue = core.queue();
  core.FlushToBacklog(/*regroup=*/run_state_.cutoff().has_value());
  const size_t own_count = queue.CountTasks() + core.CountPublishedTasks();
  if (injection_.HasSourceWork()) {
    auto [tasks, has_urgent_work] =
        injection_.work_source()->Poll(now, queue.chunk_cache());
    core.AddSourceTasks(std::move(tasks));
    deferred.has_urgent_work = has_urgent_work;
  }
  DrainInjectionQueue(core, now);
  // The steal buffer is reclaimed last, so that thieves have it during the
  // sort.
  if (!termination_.is_dropping_tasks()) queue.backlog().Presort();
  core.ReclaimStealBatch();
  return own_count;
}

void Refresher::DrainInjectionQueue(WorkerCore& core, TimePoint now) {
  if (!injection_.IsQueueReadyAt(now)) return;
  injection_.Drain(now, [&](TaskList tasks, bool has_more) {
    core.queue().AddInjected(std::move(tasks));
    if (!has_more || termination_.is_dropping_tasks()) return;
    // While this worker sorts one slice, other workers take the next ones.
    state_.StopSearching();
    idle_workers_.NotifyOneParked();
    core.queue().backlog().Presort();
  });
}

// Returns a limit for the batch: a worker that is far ahead runs only as many
// tasks as it stole.
size_t Refresher::StealTasks(WorkerCore& core, TimePoint now,
                             VictimCandidate candidate, bool may_yield) {
  if (core.queue().empty()) {
    stealer_.StealAny(core, now, candidate);
  } else if (ordering_.worker_count() > 1 &&
             !termination_.is_dropping_tasks()) {
    if (const size_t stolen_count =
            stealer_.StealBetter(core, now, may_yield)) {
      return stolen_count;
    }
  }
  return SIZE_MAX;
}

// Returns the size that the batch would have without `max_count`.
size_t Refresher::FillBatch(WorkerCore& core, TimePoint now,
                            size_t queued_count, size_t max_count) {
  if (GetElapsed(last_promotion_time_, now) >= kPromotionInterval &&
      budget_.total_used() - used_at_last_promotion_ >= kPromotionTaskCount) {
    last_promotion_time_ = now;
    used_at_last_promotion_ = budget_.total_used();
    core.queue().backlog().PromoteOldestRoot();
  }
  const size_t batch_count = sizer_.GetBatchCount(queued_count);
  const size_t count = std::min(batch_count, max_count);
  core.queue().FillBatch(sizer_.GetMinBatchCount(count), count);
  return batch_count;
}

void Refresher::PublishTasks(WorkerCore& core, size_t queued_count,
                             size_t batch_count, bool was_requested) {
  // With no batch, every task is past the cutoff.
  if (!core.queue().has_batch() || ordering_.worker_count() == 1) {
    core.Publish(0);
    return;
  }
  // Publishing short keyed tasks that no thief takes costs a third of the work
  // on them. So while no worker is idle only the hint is published. A thief
  // that finds itself ahead posts a request, which this worker answers at its
  // next task.
  const uint32_t idle_count =
      ordering_.has_priorities() ? idle_workers_.CountIdleThreads() : 0;
  if (!was_requested && ordering_.push_rule() == PushRule::kByKey &&
      batch_count >= kLargeBatchCount && idle_count == 0) {
    core.SetHint(ExtrapolateHint(core.queue().GetSecondHalfRanks()));
  } else {
    core.Publish(std::min(queued_count / 2,
                          sizer_.GetStealBatchCount(batch_count, idle_count)));
  }
}

void Refresher::StartBatch(WorkerCore& core, bool one_at_a_time) {
  core.queue().OpenBatchIfBacklogIsEmpty();
  batch_start_time_ = ReadClock();
  if (!core.queue().has_batch()) return;
  if (one_at_a_time) sizer_.ResetEstimate();
  budget_.Grant(sizer_.GetBudget(), sizer_.GetSpanCount());
  core.SetRefreshTime(batch_start_time_);
}

bool Refresher::TryRefill(WorkerCore& core) {
  LocalQueue& queue = core.queue();
  if (!core.is_victim() ||
      (ordering_.has_shared_order() &&
       (core.is_published() || queue.backlog().bytes() != 0))) {
    return false;
  }
  core.FlushToBacklog(/*regroup=*/false);
  const size_t count = sizer_.GetBatchCount(queue.CountTasks());
  queue.FillBatch(sizer_.GetMinBatchCount(count), count);
  queue.OpenBatchIfBacklogIsEmpty();
  return queue.has_batch();
}

TimePoint Refresher::EndBatch() {
  const TimePoint now = ReadClock();
  const uint64_t task_count = budget_.Revoke();
  if (task_count == 0) return now;
  slot_.metrics().run.Set(budget_.total_used());
  sizer_.RecordBatch(task_count, GetElapsed(batch_start_time_, now));
  trace_.Record(slot_.index(), TraceEvent::Kind::kBatch, batch_start_time_, now,
                task_count);
  return now;
}

void Refresher::ResetHistory() {
  stealer_.CancelYield();
  sizer_.ResetEstimate();
}

}  // namespace takeaway
