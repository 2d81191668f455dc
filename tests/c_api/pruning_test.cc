// Cancel and cutoff.
#include <atomic>
#include <cmath>
#include <limits>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

constexpr tq_status_t kReason = 1234;

TEST_P(AnyWorkersAndOrder, CancelEndsOneRunAndKeepsTheQueue) {
  uint64_t cancel_at = 0;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (cancel_at == 0) return;
    if (queue.tracker().ran() >= cancel_at) {
      EXPECT_OK(tq_queue_cancel(queue, kReason));
      EXPECT_OK(tq_queue_cancel(queue, TQ_CANCELLED));
    }
    EXPECT_OK(queue.PushMany(worker, MakeTasks(2, 2 * task.id + 1)));
  }}));
  for (uint32_t round = 0; round < ScaleRounds(10); ++round) {
    cancel_at = queue.tracker().ran() + 1 + 100 * round;
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_STATUS(tq_queue_run(queue), kReason);
    queue.tracker().ExpectEachTaskEndedOnce();

    cancel_at = 0;
    const uint64_t ran = queue.tracker().ran();
    EXPECT_OK(queue.Submit(MakeTasks(100)));
    EXPECT_OK(tq_queue_run(queue));
    EXPECT_EQ(queue.tracker().ran(), ran + 100);
  }
}

TEST_P(AnyWorkersAndOrder, CancelFromOutsideLastsUntilItIsReported) {
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id == 0) EXPECT_OK(queue.Push(worker, task));
  }}));
  EXPECT_OK(tq_queue_start(queue));
  EXPECT_OK(queue.Submit(std::vector<Task>(100)));
  EXPECT_OK(tq_queue_cancel(queue, kReason));
  EXPECT_OK(queue.Submit(MakeTasks(100, 1)));
  EXPECT_STATUS(tq_queue_wait_idle(queue, TQ_FOREVER), kReason);
  EXPECT_EQ(queue.tracker().dropped(), 200U);
  EXPECT_OK(queue.Submit(MakeTasks(100, 1)));
  EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
  EXPECT_EQ(queue.tracker().dropped(), 200U);
}

TEST_P(AnyWorkers, CancelBeforeARunCancelsThatRun) {
  Queue queue(ApplyParams({}));
  EXPECT_OK(tq_queue_cancel(queue, -1));
  EXPECT_OK(queue.Submit(MakeTasks(100)));
  EXPECT_STATUS(tq_queue_run(queue), -1);
  EXPECT_EQ(queue.tracker().dropped(), 100U);
  EXPECT_OK(tq_queue_cancel(queue, kReason));
  EXPECT_STATUS(tq_queue_run(queue), kReason);
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(SingleWorker, NoTaskStartsAfterCancel) {
  Queue queue(ApplyParams({.execute = [&](tq_worker_t*, Task) {
    if (queue.tracker().ran() == 5000)
      EXPECT_OK(tq_queue_cancel(queue, kReason));
  }}));
  EXPECT_OK(queue.Submit(MakeTasks(10'000)));
  EXPECT_STATUS(tq_queue_run(queue), kReason);
  EXPECT_EQ(queue.tracker().ran(), 5000U);
}

TEST_P(AnyWorkers, CutoffDropsExactlyTheTasksNoBetterAndOnlyTightens) {
  for (const uint32_t flags : {0U, uint32_t{TQ_LOWEST_FIRST}}) {
    Queue queue({.workers = workers(), .order = Order::kKey, .flags = flags});
    std::vector<Task> tasks = MakeTasks(10'000);
    for (Task& task : tasks) task.key = task.id;
    EXPECT_OK(queue.Submit(tasks));
    for (const uint64_t bound : {5000, 3000, 6000, 5000}) {
      EXPECT_OK(tq_queue_set_cutoff(queue, &bound));
    }
    const uint64_t better = flags == 0 ? 3999 : 3000;
    EXPECT_OK(tq_queue_run(queue));
    EXPECT_EQ(queue.tracker().ran(), better);
    queue.tracker().ExpectEachTaskEndedOnce();

    EXPECT_OK(queue.Submit(tasks));  // The bound went with the run.
    EXPECT_OK(tq_queue_run(queue));
    EXPECT_EQ(queue.tracker().ran(), better + 10'000);
  }
}

// How many of `keys` a cutoff at `bound` lets through.
template <typename Key>
int CountSurvivors(uint32_t type, uint32_t flags, Key bound,
                   std::initializer_list<Key> keys) {
  int ran = 0;
  const tq_config_t config = {
      .struct_size = sizeof config,
      .task_size = sizeof(Key),
      .workers = 1,
      .flags = flags,
      .key_type = type,
      .execute = [](tq_worker_t*, void*,
                    void* user) { ++*static_cast<int*>(user); },
      .user = &ran};
  tq_queue_t* queue = nullptr;
  EXPECT_OK(tq_queue_create(&config, &queue, nullptr));
  EXPECT_OK(tq_queue_submit(queue, keys.begin(), keys.size(), 0));
  EXPECT_OK(tq_queue_set_cutoff(queue, &bound));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_OK(tq_queue_destroy(queue));
  return ran;
}

TEST(Cutoff, ReadsEveryKeyTypeToItsLimits) {
  constexpr uint32_t kLowest = TQ_LOWEST_FIRST;
  EXPECT_EQ(CountSurvivors<uint32_t>(TQ_KEY_U32, 0, 0, {0, 1, UINT32_MAX}), 2);
  EXPECT_EQ(CountSurvivors<uint64_t>(TQ_KEY_U64, 0, 0, {0, 1, UINT64_MAX}), 2);
  EXPECT_EQ(
      CountSurvivors<uint64_t>(TQ_KEY_U64, 0, UINT64_MAX, {0, UINT64_MAX}), 0);
  EXPECT_EQ(CountSurvivors<uint64_t>(TQ_KEY_U64, kLowest, 0, {0, UINT64_MAX}),
            0);
  EXPECT_EQ(CountSurvivors<int32_t>(TQ_KEY_I32, kLowest, -1, {-2, -1, 0, 1}),
            1);
  EXPECT_EQ(CountSurvivors<int64_t>(TQ_KEY_I64, 0, INT64_MIN, {INT64_MIN, -1}),
            1);
  EXPECT_EQ(CountSurvivors<float>(TQ_KEY_F32, kLowest, 0, {-1, -0.0F, 0, NAN}),
            1);
  EXPECT_EQ(CountSurvivors<double>(TQ_KEY_F64, 0, -0.0, {-1, -0.0, 0, 1, NAN}),
            1);
  EXPECT_EQ(CountSurvivors<double>(TQ_KEY_F64, 0, NAN, {-INFINITY, NAN}), 1);
}

TEST_P(AnyWorkers, ACutoffPastEveryTaskDropsThemAll) {
  constexpr uint64_t kBound = UINT64_MAX;
  for (uint32_t count = 1; count < 5000; count += 1 + count / 2) {
    Queue queue({.workers = workers(), .order = Order::kKey});
    tq_worker_t* worker = queue.CreateWorker(0);
    Task task;
    EXPECT_OK(queue.PushMany(worker, MakeTasks(count)));
    EXPECT_OK(queue.Poll(worker, task));
    EXPECT_OK(tq_queue_set_cutoff(queue, &kBound));
    EXPECT_TRUE(queue.PollAll(worker).empty());
    EXPECT_EQ(queue.tracker().dropped(), count - 1);
  }
}

// The chain is always the best task, and ends only once the rest are dropped.
TEST_P(AnyWorkers, CutoffFreesTasksWhileTheSearchGoesOn) {
  constexpr uint32_t kPrunableCount = 20'000;
  constexpr uint64_t kBound = UINT64_MAX / 2;
  constexpr Task kChain = {.id = 0, .key = UINT64_MAX};
  std::atomic<bool> seeded = false;
  std::atomic<uint32_t> ran_before_cutoff = 0;
  Queue queue({.workers = workers(),
               .order = Order::kKey,
               .execute = [&](tq_worker_t* worker, Task task) {
                 if (task.id != kChain.id) {
                   ++ran_before_cutoff;
                   return;
                 }
                 if (!seeded.exchange(true)) {
                   for (Task prunable : MakeTasks(kPrunableCount, 1)) {
                     prunable.key /= 4;
                     EXPECT_OK(queue.Push(worker, prunable));
                   }
                   EXPECT_OK(tq_queue_set_cutoff(queue, &kBound));
                 }
                 const uint64_t ended =
                     queue.tracker().dropped() + ran_before_cutoff;
                 if (ended < kPrunableCount / 10 * 9) {
                   EXPECT_OK(queue.Push(worker, kChain));
                 }
               }});
  EXPECT_OK(queue.Submit(kChain));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(AnyWorkers, ACutoffThatTightensConcurrentlyNeverDropsABetterTask) {
  constexpr uint32_t kSize = 30'000;
  constexpr uint64_t kTightest = UINT64_MAX / 4;
  Queue queue({.workers = workers(),
               .order = Order::kKey,
               .execute =
                   [&](tq_worker_t* worker, Task task) {
                     const uint64_t bound = kTightest / kSize * task.id;
                     EXPECT_OK(tq_queue_set_cutoff(queue, &bound));
                     queue.PushChildren(worker, task, kSize);
                   },
               .drop = [&](Task task) { EXPECT_LE(task.key, kTightest); }});
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_GT(queue.tracker().dropped(), 0U);
}

}  // namespace
}  // namespace takeaway::test
