// A scheduler's components, connected as Scheduler and Worker connect them but
// each accessible to a test.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_WORKER_FIXTURE_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_WORKER_FIXTURE_H_

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/scheduler/dispatcher.h"
#include "tests/unit/support/key_tasks.h"

namespace takeaway {

// Returns the outcome if there is no token, and otherwise kTimedOut.
inline Status PollIdle(TerminationDetector& termination) {
  TerminationDetector::IdleWaiter waiter;
  termination.AddIdleWaiter(waiter);
  std::ignore = termination.CheckIdle();
  return termination.WaitIdle(waiter, TimePoint());
}

// The components that the workers share. Workers may take tasks at once.
struct SharedComponents : KeyArena {
  explicit SharedComponents(SchedulerConfig initial_config)
      : config(std::move(initial_config)) {
    idle_workers.Wake(termination.Resume());
  }
  ~SharedComponents() { DrainKeys(); }

  Status Inject(const Keys& keys) {
    return injection.Push(injection.shared_queue(), AsSpan(keys), [] {});
  }
  // Empties the injection queue.
  Keys DrainKeys() {
    Keys keys;
    WorkToken token = termination.TryAcquire();
    while (injection.HasListedQueue()) {
      injection.Drain(TimePoint(), [&](TaskList tasks, bool /*has_more*/) {
        keys.append_range(ConsumeKeys(std::move(tasks)));
      });
    }
    idle_workers.Wake(termination.Release(std::move(token)));
    return keys;
  }
  bool IsIdle() { return PollIdle(termination) != Status::kTimedOut; }

  const SchedulerConfig config;
  const OrderingPolicy ordering{config, /*cpu_count=*/config.worker_count};
  RunState run_state;
  TraceRecorder trace{config.worker_count};
  const CallbackRunner callbacks{config, run_state, pool};
  std::vector<uint32_t> polled_indexes;
  IdleWorkers idle_workers{
      config.worker_count, /*max_spinning_count=*/1,
      [this](uint32_t index) { polled_indexes.push_back(index); }};
  CapacityLimiter capacity{config.capacity};
  TerminationDetector termination{run_state, config.worker_count,
                                  config.is_oneshot};
  InjectionQueue injection{ordering.injection_rule(), pool, termination,
                           config.work_source};
};

// The components of one worker.
struct WorkerComponents {
  WorkerComponents(uint32_t index, SharedComponents& shared_components,
                   std::span<WorkerSlot* const> slots)
      : shared(shared_components),
        slot(index,
             {shared.ordering, shared.pool, shared.termination,
              shared.idle_workers, shared.injection, shared.capacity},
             FenceKind::kFull),
        stealer(index, slots, shared.ordering, sizer, shared.idle_workers,
                slot.metrics(), shared.trace) {}
  ~WorkerComponents() {
    TakeKeys();
    WorkToken token = slot.Lock()->TakeTokenIfEmpty();
    state.Deactivate(std::move(token));
    state.StopSearching();
  }

  // Makes the worker a victim with `keys` in its backlog, and `published_count`
  // of them in its steal buffer.
  void AddKeys(const Keys& keys, size_t published_count = 0) {
    const OwnedSlot::Guard core = slot.Lock();
    ASSERT_TRUE(core->TryMarkHasTasks());
    PushKeys(core->queue(), shared.ordering.push_rule(), keys);
    core->queue().FlushToBacklog(/*regroup=*/true);
    core->Publish(published_count);
    core->PublishCounts();
  }
  // Removes every task, and returns them in the order in which they run.
  Keys TakeKeys() {
    const OwnedSlot::Guard core = slot.Lock();
    core->ReclaimStealBatch();
    return PopAllKeys(core->queue());
  }
  // After kNoDeadline the worker is never stalled, whatever the clock reads.
  // Until its first refresh it always is.
  void SetRefreshTime(TimePoint time) { slot.Lock()->SetRefreshTime(time); }

  SharedComponents& shared;
  OwnedSlot slot;
  TaskBudget budget;
  WorkerState state{shared.termination, shared.idle_workers, shared.injection};
  BatchSizer sizer{shared.ordering};
  Stealer stealer;
  Searcher searcher{shared.config.worker_count,
                    slot,
                    state,
                    stealer,
                    shared.idle_workers,
                    shared.injection,
                    shared.termination,
                    shared.trace};
  Refresher refresher{{shared.ordering, shared.run_state, shared.termination,
                       shared.idle_workers, shared.injection, shared.trace},
                      slot,
                      state,
                      budget,
                      sizer,
                      stealer};
  Dispatcher dispatcher{
      {shared.ordering, shared.callbacks, shared.idle_workers},
      slot,
      state,
      budget,
      stealer,
      searcher,
      refresher};
};

// The worker under test, and the one from which it can steal.
struct WorkerPair : SharedComponents {
  explicit WorkerPair(SchedulerConfig initial_config)
      : SharedComponents(std::move(initial_config)) {
    slots = {&worker.slot, &victim.slot};
  }
  explicit WorkerPair(Ordering task_ordering)
      : WorkerPair(MakeConfig(task_ordering)) {}

  std::array<WorkerSlot*, 2> slots = {};
  WorkerComponents worker{0, *this, slots};
  WorkerComponents victim{1, *this, slots};
};

// Takes one task at a time, and stops after `max_task_count` of them.
struct RecordingWaiter final : Waiter {
  explicit RecordingWaiter(Duration timeout)
      : Waiter(AsBuffer(key), 1, timeout) {}

  bool IsDone() const override { return is_done; }
  bool ConsumeTasks(size_t count) override {
    EXPECT_EQ(count, 1U);
    keys.push_back(key);
    if (on_task) on_task(key);
    return keys.size() < max_task_count;
  }

  uint32_t key = 0;
  Keys keys;
  size_t max_task_count = SIZE_MAX;
  bool is_done = false;
  std::function<void(uint32_t)> on_task;
};

// Gives its work to the first poll.
struct FakeWorkSource final : WorkSource {
  TimePoint GetReadyTime() const override { return ready_time; }
  PollResult Poll(TimePoint /*now*/, ChunkCache& cache) override {
    PollResult result = {.has_urgent_work = has_urgent_work};
    EXPECT_TRUE(result.tasks.PushBack(AsSpan(keys), cache));
    ready_time = kNoDeadline;
    return result;
  }

  TimePoint ready_time;
  Keys keys;
  bool has_urgent_work = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_WORKER_FIXTURE_H_
