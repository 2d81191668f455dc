#include "core/scheduler/idle_workers.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "core/platform/clock.h"
#include "tests/support/threads.h"

namespace takeaway {
namespace {

class IdleWorkersTest : public testing::Test {
 public:
  using enum IdleWorkers::ParkResult;

  static bool HasNoWork() { return false; }
  static bool HasWork() { return true; }

  // Returns a parked thread that only a notification ends.
  std::unique_ptr<test::Threads> ParkThread(uint32_t index) {
    const uint64_t park_count = parks.value();
    idle_workers.StartSearching();
    auto thread = std::make_unique<test::Threads>(
        1, [=, this](uint32_t /*thread_index*/) {
          const auto count_park = [this] {
            parks.Increment();
            return false;
          };
          EXPECT_EQ(
              idle_workers.Park(index, kNoDeadline, kNoDeadline, count_park),
              kNotified);
        });
    parks.WaitForCount(park_count + 1);
    return thread;
  }

  test::Counter parks;
  std::vector<uint32_t> polled_indexes;
  IdleWorkers idle_workers{4, /*max_spinning_count=*/1, [this](uint32_t index) {
                             polled_indexes.push_back(index);
                           }};
};

TEST_F(IdleWorkersTest, ParkEndsAtTheDeadlineAndNeverStartsWhileThereIsWork) {
  idle_workers.StartSearching();
  EXPECT_EQ(idle_workers.Park(0, kNoDeadline, kNoDeadline, HasWork),
            kNotParked);
  // With no victim there is no stall monitor, so its deadline does not apply.
  const TimePoint deadline = GetDeadline(100us);
  EXPECT_EQ(idle_workers.Park(0, deadline, TimePoint(), HasNoWork), kTimedOut);
  EXPECT_TRUE(HasPassed(deadline));
  EXPECT_EQ(idle_workers.CountIdleThreads(), 1U);
}

TEST_F(IdleWorkersTest, WorkWakesThePreferredWorkerWhichWakesTheNext) {
  const auto other = ParkThread(0);
  const auto preferred = ParkThread(2);
  idle_workers.NotifyWorkAvailable(2);
  preferred->Join();
  idle_workers.StopSearching(HasWork);
  other->Join();
}

TEST_F(IdleWorkersTest, WorkWakesNoWorkerWhileOneIsSearching) {
  idle_workers.StartSearching();
  idle_workers.StartSearching();
  const auto notify = [&] {
    idle_workers.NotifyThreadsOfWork();
    return false;
  };
  EXPECT_EQ(idle_workers.Park(0, TimePoint(), kNoDeadline, notify), kTimedOut);
  idle_workers.StopSearching(HasNoWork);
  EXPECT_EQ(idle_workers.Park(0, TimePoint(), kNoDeadline, notify), kNotified);
}

TEST_F(IdleWorkersTest, NewVictimWakesAWorkerWhichBecomesTheStallMonitor) {
  // The condition runs when the worker is parked and is not yet the monitor.
  const auto add_victim = [&] {
    idle_workers.AddVictim(0);
    idle_workers.NotifyNewVictim();
    return false;
  };
  const test::WaitScope scope("Park to return");
  idle_workers.StartSearching();
  EXPECT_EQ(idle_workers.Park(1, kNoDeadline, kNoDeadline, add_victim),
            kNotified);
  EXPECT_EQ(idle_workers.Park(1, kNoDeadline, /*monitor_deadline=*/TimePoint(),
                              HasNoWork),
            kTimedOut);
}

TEST_F(IdleWorkersTest, LastSearchingWorkerWakesAnotherIfThereIsAVictim) {
  const auto thread = ParkThread(1);
  idle_workers.StartSearching();
  idle_workers.AddVictim(0);
  idle_workers.StopSearching(HasNoWork);
  thread->Join();
}

TEST_F(IdleWorkersTest, WakeAllEndsEveryPark) {
  const auto first = ParkThread(0);
  const auto second = ParkThread(3);
  idle_workers.Wake(Wakeup::kAll);
  first->Join();
  second->Join();
}

TEST_F(IdleWorkersTest, WakesEachPendingWorkerOnceAndLetsNonePendBesideWork) {
  EXPECT_FALSE(idle_workers.TryStartPending(0, HasWork));
  for (const uint32_t index : {1, 2, 3}) {
    EXPECT_TRUE(idle_workers.TryStartPending(index, HasNoWork));
  }
  idle_workers.StopPending(2);
  idle_workers.NotifyWorkAvailable(3);
  idle_workers.AddVictim(0);
  EXPECT_FALSE(idle_workers.TryStartPending(1, HasNoWork));
  idle_workers.NotifyNewVictim();
  EXPECT_EQ(polled_indexes, (std::vector<uint32_t>{3, 1}));
}

TEST_F(IdleWorkersTest, LimitsTheSpinningWorkers) {
  EXPECT_TRUE(idle_workers.TryStartSpinning());
  EXPECT_FALSE(idle_workers.TryStartSpinning());
  idle_workers.StopSpinning();
  EXPECT_TRUE(idle_workers.TryStartSpinning());
}

}  // namespace
}  // namespace takeaway
