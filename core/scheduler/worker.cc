#include "core/scheduler/worker.h"

#include <cassert>
#include <utility>

namespace takeaway {
namespace {

// Waits for one span, for a caller that runs the tasks itself.
class TakeWaiter final : public Waiter {
 public:
  TakeWaiter(char* buffer, size_t max_count, Duration timeout, size_t& count,
             const TerminationDetector& termination)
      : Waiter(buffer, max_count, timeout),
        count_(count),
        termination_(termination) {}

  // After a discard the caller's threads may leave: a join drops what is left.
  bool IsDone() const override {
    return termination_.phase() == Phase::kDiscarding;
  }
  bool ConsumeTasks(size_t count) override {
    count_ = count;
    return false;
  }

 private:
  size_t& count_;
  const TerminationDetector& termination_;
};

// Passes every task to a callback.
class ExecuteWaiter final : public Waiter {
 public:
  ExecuteWaiter(char* buffer, size_t max_count,
                absl::FunctionRef<bool()> is_done,
                absl::FunctionRef<bool(size_t count)> consume)
      : Waiter(buffer, max_count, kNoTimeout),
        is_done_(is_done),
        consume_(consume) {}

  bool IsDone() const override { return is_done_(); }
  bool ConsumeTasks(size_t count) override { return consume_(count); }

 private:
  const absl::FunctionRef<bool()> is_done_;
  const absl::FunctionRef<bool(size_t)> consume_;
};

}  // namespace

Worker::Worker(uint32_t index, const Dependencies& dependencies)
    : paths_(
          SelectPaths(dependencies.config, dependencies.ordering.push_rule())),
      task_size_(dependencies.ordering.task_size()),
      slot_(index,
            {dependencies.ordering, dependencies.pool, dependencies.termination,
             dependencies.idle_workers, dependencies.injection,
             dependencies.capacity},
            dependencies.fence_kind),
      queue_handle_(dependencies.queue_handle),
      config_(dependencies.config),
      run_state_(dependencies.run_state),
      termination_(dependencies.termination),
      idle_workers_(dependencies.idle_workers),
      injection_(dependencies.injection),
      callbacks_(dependencies.callbacks),
      span_buffer_(config_.execute_batch != nullptr
                       ? dependencies.ordering.max_batch_count() * task_size_
                       : 0),
      state_(dependencies.termination, idle_workers_, injection_),
      sizer_(dependencies.ordering),
      stealer_(index, dependencies.slots, dependencies.ordering, sizer_,
               idle_workers_, slot_.metrics(), dependencies.trace),
      searcher_(config_.worker_count, slot_, state_, stealer_, idle_workers_,
                injection_, termination_, dependencies.trace),
      refresher_({dependencies.ordering, run_state_, termination_,
                  idle_workers_, injection_, dependencies.trace},
                 slot_, state_, budget_, sizer_, stealer_),
      dispatcher_({dependencies.ordering, callbacks_, idle_workers_}, slot_,
                  state_, budget_, stealer_, searcher_, refresher_) {}

[[gnu::noinline]] Status Worker::PushSlow(const char* tasks, size_t count) {
  OwnedSlot::Guard core = slot_.Lock();
  const bool was_victim = core->is_victim();
  if (core.had_request(kRejectPushes) || !core->TryMarkHasTasks()) {
    return RecordStatus(Status::kClosed);
  }
  if (core.had_request(kFifoTasksInjected)) {
    slot_.ClearRequests(kFifoTasksInjected);
    core->queue().FlushPushes();
    refresher_.DrainInjectionQueue(*core, ReadClock());
  }
  const bool is_pushed = paths_.push_locked(core->queue(), tasks, count);
  if (is_pushed) core->CountPushes(count);
  if (!was_victim) core->PublishQueuedCount();
  const Status status = is_pushed ? Status::kOk : FailPush();
  WorkToken unused_token = is_pushed ? WorkToken() : core->TakeTokenIfEmpty();
  core.Unlock();
  if (unused_token) {
    idle_workers_.Wake(termination_.Release(std::move(unused_token)));
  } else if (!was_victim) {
    idle_workers_.NotifyNewVictim();
  }
  return status;
}

[[gnu::noinline]] Status Worker::FailPush() {
  run_state_.RecordFailure(Status::kNoMemory, "a push ran out of memory");
  return RecordStatus(Status::kNoMemory);
}

size_t Worker::TryTakeSpanFromBatch(char* tasks, size_t max_count) {
  LocalQueue* const queue = slot_.TryLockFast(kTakeRequests);
  if (queue == nullptr) return 0;
  const size_t count = budget_.remaining() > 0 && queue->has_batch()
                           ? budget_.HandOutSpan(*queue, tasks, max_count)
                           : 0;
  slot_.UnlockFast();
  return count;
}

[[gnu::noinline]] Status Worker::TakeSlow(char* tasks, size_t max_count,
                                          size_t& count, Duration timeout) {
  if (is_executing_) {
    return RejectCall(
        "worker is inside its execute callback, where it can only push");
  }
  if (max_count > 1) {
    count = TryTakeSpanFromBatch(tasks, max_count);
    if (count != 0) return Status::kOk;
  }
  TakeWaiter waiter(tasks, max_count, timeout, count, termination_);
  const Status status = dispatcher_.RunUntil(waiter);
  return status == Status::kOk ? status : RecordStatus(status);
}

[[gnu::noinline]] Status Worker::NextSlow(char* task) {
  size_t count = 0;
  return TakeSlow(task, 1, count, kNoTimeout);
}

void Worker::Execute(absl::FunctionRef<bool()> is_done) {
  const CallbackScope scope = callbacks_.EnterScope(this);
  const bool is_nested = std::exchange(is_executing_, true);
  WorkToken outer_task_token = is_nested ? state_.SuspendTask() : WorkToken();

  // The enclosing call's span is still in `span_buffer_`.
  alignas(16) char single_task[kMaxTaskSize];
  const bool uses_spans = config_.execute_batch != nullptr && !is_nested;
  char* const buffer = uses_spans ? span_buffer_.data() : single_task;
  const size_t max_count = uses_spans ? SIZE_MAX : 1;
  const auto consume = [&](size_t count) {
    callbacks_.Invoke([&] { paths_.execute(*this, buffer, max_count, count); });
    return !is_nested || !is_done();
  };
  ExecuteWaiter waiter(buffer, max_count, is_done, consume);
  dispatcher_.RunUntil(waiter);

  is_executing_ = is_nested;
  if (!is_nested) return;
  state_.ResumeTask(std::move(outer_task_token));
  // The enclosing loop's copy of the budget is out of date.
  slot_.PostRequest(kRefreshRequested);
}

size_t Worker::RemoveTasksIf(TaskPredicate predicate) {
  const OwnedSlot::Guard core = slot_.Lock();
  core->queue().RemoveIf(predicate);
  core->PublishQueuedCount();
  slot_.PostRequest(kRefreshRequested);
  return core->queue().CountTasks();
}

void Worker::Pause() {
  if (is_executing_) return;
  idle_workers_.StopPending(index());
  OwnedSlot::Guard core = slot_.Lock();
  slot_.metrics().idle_time.Stop(refresher_.EndBatch());
  refresher_.ResetHistory();
  // The tasks stay in the local queue, where a forced steal needs no fence. The
  // best of them may never have been in a hint, so busy thieves must inspect
  // them.
  core->ReclaimStealBatch();
  core->SetHint(PriorityHint::Unknown());
  WorkToken victim_token = core->TakeTokenIfEmpty();
  const bool is_victim = core->is_victim();
  core->PublishCounts();
  core->queue().chunk_cache().ReleaseIfPoolIsLarge();
  core.UnlockAndMarkAway();

  if (is_victim) idle_workers_.NotifyWorkAvailable(kAnyWorker);
  idle_workers_.Wake(injection_.UnlistEmptyQueues());
  state_.Deactivate(std::move(victim_token));
  state_.RemoveKeepAlive();
  assert(state_.value() == WorkerState::Value::kIdle);
}

void Worker::Detach() {
  if (is_executing_) return;
  Pause();
  slot_.ReleaseOwnership();
}

}  // namespace takeaway
