// The statistics of queues and executors.
#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

constexpr auto kCounters = {&tq_stats_t::run,       &tq_stats_t::dropped,
                            &tq_stats_t::refreshes, &tq_stats_t::steals,
                            &tq_stats_t::rescues,   &tq_stats_t::sleeps,
                            &tq_stats_t::idle_ns,   &tq_stats_t::peeks};

TEST_P(AnyWorkersAndOrder, StatisticsAreExactWhenIdleAndSumOverWorkers) {
  constexpr uint32_t kSize = 3000;
  std::vector<uint64_t> ran(workers());
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    ++ran[tq_worker_index(worker)];
    queue.PushChildren(worker, task, kSize);
  }}));
  EXPECT_OK(queue.Submit(MakeTasks(70)));
  EXPECT_OK(queue.Enqueue(queue.CreateEnqueuer(), MakeTasks(30)));
  EXPECT_EQ(queue.GetStats().queued, 100U);
  EXPECT_OK(tq_queue_cancel(queue, TQ_CANCELLED));
  EXPECT_STATUS(tq_queue_run(queue), TQ_CANCELLED);
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  const tq_stats_t at_once = queue.GetStats();
  EXPECT_EQ(at_once.queued, 0U);
  EXPECT_EQ(at_once.run, kSize);
  EXPECT_EQ(at_once.dropped, 100U);
  EXPECT_GT(at_once.refreshes, 0U);

  queue.DrainAndJoin();
  tq_stats_t sum = {};
  for (uint32_t index = 0; index < workers(); ++index) {
    const tq_stats_t stats = queue.GetStats(index);
    EXPECT_EQ(stats.run, ran[index]);
    for (const auto counter : kCounters) sum.*counter += stats.*counter;
  }
  for (const auto counter : kCounters) {
    EXPECT_EQ(sum.*counter, queue.GetStats().*counter);
  }
}

TEST_P(AnyWorkersAndOrder, CountersNeverDecreaseWhileTheQueueRuns) {
  constexpr uint32_t kSize = 10'000;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    queue.PushChildren(worker, task, kSize);
  }}));
  EXPECT_OK(tq_queue_start(queue));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  for (tq_stats_t before = {}; before.run < kSize;) {
    const tq_stats_t now = queue.GetStats();
    for (const auto counter : kCounters) {
      ASSERT_GE(now.*counter, before.*counter);
    }
    ASSERT_LT(now.queued, uint64_t{1} << 32) << "a count went below zero";
    before = now;
    Sleep(10 * kMicrosecond);
  }
}

TEST_P(SingleWorker, APausedWorkersStatisticsAreExact) {
  Queue queue(ApplyParams({}));
  tq_worker_t* worker = queue.CreateWorker(0);
  EXPECT_OK(queue.PushMany(worker, MakeTasks(1000)));
  for (uint32_t taken = 1; taken <= 10; ++taken) {
    Task task;
    EXPECT_OK(queue.Next(worker, task));
    tq_worker_pause(worker);
    EXPECT_EQ(queue.GetStats().queued, 1000 - taken);
    EXPECT_EQ(queue.GetStats(0).run, taken);
  }
}

TEST_P(MultipleWorkers, RescuesSleepsAndIdleTimeAreCounted) {
  Counter finished;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id == 0) {
      EXPECT_OK(queue.PushMany(worker, MakeTasks(10'000, 1)));
      finished.WaitForCount(10'000);
    }
    finished.Increment();
  }}));
  EXPECT_OK(tq_queue_start(queue));
  WaitUntilOtherThreadsSleep(5 * kMillisecond);
  EXPECT_OK(queue.Submit(MakeTask(0)));
  queue.DrainAndJoin();
  const tq_stats_t stats = queue.GetStats();
  EXPECT_GT(stats.rescues, 0U);
  EXPECT_GE(stats.sleeps, workers());
  EXPECT_GE(stats.idle_ns, workers() * 5 * kMillisecond);
}

TEST_P(MultipleWorkers, StealsAreCounted) {
  Queue queue(ApplyParams({}));
  tq_worker_t* owner = queue.CreateWorker(0);
  tq_worker_t* thief = queue.CreateWorker(1);
  Task task;
  EXPECT_OK(queue.PushMany(owner, MakeTasks(10'000)));
  while (queue.Poll(owner, task) == TQ_OK) {
    if (task.id % 100 == 0) queue.Poll(thief, task);
  }
  EXPECT_GT(queue.GetStats(1).steals, 0U);
  EXPECT_GE(queue.GetStats(1).peeks, queue.GetStats(1).steals);
}

TEST_P(AnyWorkers, ExecutorStatisticsFollowEachJob) {
  Counter release;
  Executor executor({.threads = workers()});
  const Job parked = executor.SpawnParked();
  executor.BlockAllThreads(release);
  executor.Spawn({});
  executor.Spawn({.run = [](tq_job_t*) { return TQ_FAILED; }});
  executor.Spawn({.run = [](tq_job_t*) { return TQ_CANCELLED; }});
  tq_executor_stats_t stats = executor.GetStats();
  EXPECT_EQ(stats.queued, 3U);
  EXPECT_EQ(stats.running, workers());
  EXPECT_EQ(stats.parked, 1U);
  EXPECT_EQ(stats.ended, 0U);

  tq_job_wake(parked);
  stats = executor.GetStats();
  EXPECT_EQ(stats.queued, 4U);
  EXPECT_EQ(stats.parked, 0U);

  Sleep(20 * kMillisecond);
  tq_job_cancel(parked);
  release.Increment();
  executor.DrainAndJoin();
  stats = executor.GetStats();
  EXPECT_EQ(stats.queued + stats.running + stats.parked, 0U);
  EXPECT_EQ(stats.ended, workers() + 4);
  EXPECT_EQ(stats.failed, 1U);
  EXPECT_EQ(stats.cancelled, 2U);
  EXPECT_GE(stats.queued_ns, 3 * 20 * kMillisecond);
}

}  // namespace
}  // namespace takeaway::test
