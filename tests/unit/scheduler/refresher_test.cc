#include "core/scheduler/refresher.h"

#include <gtest/gtest.h>

#include <utility>

#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

struct RefreshFixture : WorkerPair {
  RefreshFixture(Ordering task_ordering, size_t batch_size)
      : WorkerPair([&] {
          SchedulerConfig result = MakeConfig(task_ordering);
          result.batch_size = batch_size;
          return result;
        }()) {
    EXPECT_TRUE(worker.state.TryActivate());
  }

  // Returns the new batch, and removes it.
  Keys Refresh() {
    char buffer[64];
    DeferredActions deferred = {{buffer}};
    const OwnedSlot::Guard core = worker.slot.Lock();
    worker.refresher.Refresh(*core, {}, /*may_yield=*/false, deferred);
    dropped.append_range(ReadKeys(deferred.drop_list.copied));
    dropped.append_range(ConsumeKeys(std::move(deferred.drop_list.list)));
    return PopBatch(core->queue());
  }
  VictimSnapshot TakeSnapshot() const {
    return worker.slot.TakeSnapshot(TimePoint());
  }

  Keys dropped;
};

TEST(Refresher, BatchesTheBestOwnAndInjectedTasksAndPublishesTheNext) {
  RefreshFixture fixture(Ordering::kKey, 2);
  fixture.worker.AddKeys({2, 4, 6}, /*published_count=*/1);
  ASSERT_EQ(fixture.Inject({5, 3, 1}), Status::kOk);
  fixture.worker.slot.PostRequest(kTakeRequests);
  EXPECT_EQ(fixture.Refresh(), Keys({1, 2}));
  EXPECT_TRUE(fixture.TakeSnapshot().has_steal_batch);
  EXPECT_EQ(fixture.TakeSnapshot().hint.best, 3U);
  EXPECT_GT(fixture.worker.budget.remaining(), 0);
  EXPECT_FALSE(fixture.worker.slot.HasRequest(kTakeRequests));
}

TEST(Refresher, StealsIfItHasNoTaskAndOtherwiseGrantsNoBudget) {
  RefreshFixture fixture(Ordering::kFifo, 2);
  fixture.victim.AddKeys({7}, /*published_count=*/1);
  EXPECT_EQ(fixture.Refresh(), Keys({7}));
  EXPECT_EQ(fixture.Refresh(), Keys());
  EXPECT_EQ(fixture.worker.budget.remaining(), 0);
}

TEST(Refresher, LargeKeyedBatchPublishesOnlyOnRequestOrForAnIdleWorker) {
  RefreshFixture fixture(Ordering::kKey, kLargeBatchCount);
  fixture.worker.AddKeys(MakeKeys(0, 16 * kLargeBatchCount));
  const auto refresh_publishes = [&] {
    fixture.Refresh();
    return fixture.TakeSnapshot().has_steal_batch;
  };
  EXPECT_FALSE(refresh_publishes());
  EXPECT_EQ(fixture.TakeSnapshot().hint.best, kLargeBatchCount - 1);
  fixture.worker.slot.PostRequest(kRefreshRequested);
  EXPECT_TRUE(refresh_publishes());
  EXPECT_FALSE(refresh_publishes());
  fixture.victim.state.StartSearching();
  EXPECT_TRUE(refresh_publishes());
}

TEST(Refresher, CancelDropsOwnPublishedAndInjectedTasks) {
  RefreshFixture fixture(Ordering::kFifo, 2);
  fixture.worker.AddKeys({1, 2}, /*published_count=*/1);
  ASSERT_EQ(fixture.Inject({3}), Status::kOk);
  ASSERT_EQ(fixture.termination.Cancel(Status::kCancelled), Status::kOk);
  EXPECT_EQ(fixture.Refresh(), Keys());
  EXPECT_EQ(fixture.dropped, Keys({1, 2, 3}));
}

TEST(Refresher, CutoffAppliesToAStolenTask) {
  RefreshFixture fixture(Ordering::kKey, 2);
  fixture.victim.AddKeys({7}, /*published_count=*/1);
  ASSERT_EQ(fixture.termination.TightenCutoff(7), Status::kOk);
  EXPECT_EQ(fixture.Refresh(), Keys());
  EXPECT_EQ(fixture.dropped, Keys({7}));
}

TEST(Refresher, RefillsFromTheBacklogOnlyIfTheOrderIsNotShared) {
  for (const Ordering ordering : kAllOrderings) {
    RefreshFixture fixture(ordering, 2);
    fixture.worker.AddKeys({1, 2});
    EXPECT_EQ(fixture.worker.refresher.TryRefill(*fixture.worker.slot.Lock()),
              ordering == Ordering::kLifo);
  }
}

}  // namespace
}  // namespace takeaway
