#include "core/scheduler/searcher.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "tests/support/threads.h"
#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

class SearcherTest : public testing::Test {
 public:
  Status FindWork(Duration timeout, bool is_done = false) {
    const test::WaitScope scope("FindWork to return");
    RecordingWaiter waiter(timeout);
    waiter.is_done = is_done;
    search = {};
    return pair.worker.searcher.FindWork(waiter, search);
  }

  WorkerPair pair{Ordering::kFifo};
  SearchState search;
};

TEST_F(SearcherTest, FailedSearchLeavesTheWorkerIdle) {
  EXPECT_EQ(FindWork(1ns), Status::kTimedOut);
  EXPECT_EQ(FindWork(kNoTimeout, /*is_done=*/true), Status::kClosed);
  EXPECT_EQ(pair.worker.state.value(), WorkerState::Value::kIdle);
  EXPECT_EQ(pair.idle_workers.CountIdleThreads(), 0U);
}

TEST_F(SearcherTest, PolledWorkerIsPendingUntilWorkIsInjected) {
  EXPECT_EQ(FindWork(0ns), Status::kPending);
  EXPECT_TRUE(pair.polled_indexes.empty());
  ASSERT_EQ(pair.Inject({1}), Status::kOk);
  pair.idle_workers.NotifyWorkAvailable(kAnyWorker);
  EXPECT_EQ(pair.polled_indexes, std::vector<uint32_t>{0});
  EXPECT_EQ(FindWork(0ns), Status::kOk);
  EXPECT_TRUE(pair.worker.state.is_active());
}

TEST_F(SearcherTest, PolledWorkerSelectsAForcedStealInsteadOfPending) {
  pair.victim.AddKeys({1});
  pair.victim.SetRefreshTime(kNoDeadline);
  EXPECT_EQ(FindWork(0ns), Status::kOk);
  EXPECT_EQ(search.candidate.slot, &pair.victim.slot);
  EXPECT_TRUE(search.candidate.needs_forced_steal);
}

TEST_F(SearcherTest, PolledWorkerRequestsAnotherPollIfTheVictimIsLocked) {
  pair.victim.AddKeys({1});
  const OwnedSlot::Guard core = pair.victim.slot.Lock();
  EXPECT_EQ(FindWork(0ns), Status::kPending);
  EXPECT_EQ(pair.polled_indexes, std::vector<uint32_t>{0});
}

TEST_F(SearcherTest, StallMonitorFindsAStalledVictimWithoutANotification) {
  pair.victim.AddKeys({1});
  pair.victim.SetRefreshTime(kNoDeadline);
  test::Threads thread(1, [&](uint32_t /*index*/) {
    EXPECT_EQ(FindWork(kNoTimeout), Status::kOk);
  });
  WAIT_UNTIL(pair.worker.slot.metrics().parks.value() >= 2);
  pair.victim.SetRefreshTime(TimePoint());
  thread.Join();
  EXPECT_TRUE(search.candidate.needs_forced_steal);
}

}  // namespace
}  // namespace takeaway
