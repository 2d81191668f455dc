#include "core/scheduler/stealer.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

struct StealFixture : WorkerPair {
  static constexpr TimePoint kNow{1s};

  explicit StealFixture(Ordering task_ordering) : WorkerPair(task_ordering) {
    EXPECT_TRUE(worker.state.TryActivate());
    victim.SetRefreshTime(kNow);
  }

  // Each returns all of the thief's tasks afterwards.
  Keys StealAny(Duration elapsed = 0ns) {
    worker.stealer.StealAny(*worker.slot.Lock(), kNow + elapsed, {});
    return worker.TakeKeys();
  }
  Keys StealBetter(uint32_t own_key, Duration elapsed = 0ns) {
    worker.AddKeys({own_key});
    worker.stealer.StealBetter(*worker.slot.Lock(), kNow + elapsed,
                               /*may_yield=*/false);
    return worker.TakeKeys();
  }
  uint64_t GetForcedCount() {
    return worker.slot.metrics().forced_steals.value();
  }
};

TEST(Stealer, OrdinaryStealTakesTheWholeStealBufferAndRequestsAnother) {
  StealFixture fixture(Ordering::kFifo);
  fixture.victim.AddKeys({1, 2, 3}, /*published_count=*/2);
  EXPECT_EQ(fixture.StealAny(), Keys({1, 2}));
  EXPECT_EQ(fixture.GetForcedCount(), 0U);
  EXPECT_TRUE(fixture.victim.slot.HasRequest(kRefreshRequested));
  EXPECT_EQ(fixture.victim.TakeKeys(), Keys({3}));
}

TEST(Stealer, ForcedStealTakesHalfOfTheTasksOnceTheVictimHasStalled) {
  StealFixture fixture(Ordering::kFifo);
  fixture.victim.AddKeys({1, 2, 3, 4});
  EXPECT_EQ(fixture.StealAny(StealPolicy::kStallTimeWhenIdle - 1ns), Keys());
  EXPECT_EQ(fixture.StealAny(StealPolicy::kStallTimeWhenIdle), Keys({1, 2}));
  EXPECT_EQ(fixture.GetForcedCount(), 1U);
}

TEST(Stealer, ForcedStealOfTheLastTaskReleasesTheVictimsToken) {
  for (const Ordering ordering : kAllOrderings) {
    StealFixture fixture(ordering);
    fixture.victim.AddKeys({1});
    EXPECT_EQ(fixture.StealAny(1s), Keys({1}));
    fixture.worker.state.Deactivate({});
    EXPECT_TRUE(fixture.IsIdle());
  }
}

TEST(Stealer, FindsNeitherItselfNorAVictimThatIsLocked) {
  StealFixture fixture(Ordering::kFifo);
  fixture.worker.AddKeys({1}, /*published_count=*/1);
  fixture.victim.AddKeys({2});
  const auto find_victim = [&] {
    return fixture.worker.stealer.FindVictim(StealFixture::kNow, 2, 0ns).slot;
  };
  EXPECT_EQ(find_victim(), &fixture.victim.slot);
  const OwnedSlot::Guard core = fixture.victim.slot.Lock();
  EXPECT_EQ(find_victim(), nullptr);
}

TEST(Stealer, BusyThiefTakesAStealBatchOnlyIfAllOfItIsBetter) {
  for (const Ordering ordering : {Ordering::kKey, Ordering::kComparator}) {
    StealFixture fixture(ordering);
    fixture.victim.AddKeys({10, 20, 30}, /*published_count=*/2);
    EXPECT_EQ(fixture.StealBetter(15), Keys({15}));
    EXPECT_EQ(fixture.StealBetter(25), Keys({10, 20, 25}));
  }
}

TEST(Stealer, BusyThiefFindsTheUnpublishedTaskOfAStalledVictim) {
  for (const Ordering ordering :
       {Ordering::kFifo, Ordering::kKey, Ordering::kComparator}) {
    StealFixture fixture(ordering);
    fixture.victim.AddKeys({1});
    EXPECT_EQ(fixture.StealBetter(5), Keys({5}));
    EXPECT_EQ(fixture.StealBetter(5, StealPolicy::kStallTimeWhenBusy),
              Keys({1, 5}));
  }
}

TEST(Stealer, RebalancesALargeBacklogOnlyWithPriorities) {
  constexpr size_t kCount = 8 * StealPolicy::kMinRebalanceCount;
  for (const Ordering ordering : {Ordering::kFifo, Ordering::kKey}) {
    StealFixture fixture(ordering);
    fixture.victim.AddKeys(MakeKeys(0, kCount), /*published_count=*/1);
    Keys keys = fixture.StealAny();
    EXPECT_EQ(keys.size() > kCount / 4, ordering == Ordering::kKey);
    keys.append_range(fixture.victim.TakeKeys());
    std::ranges::sort(keys);
    EXPECT_EQ(keys, MakeKeys(0, kCount));
  }
}

}  // namespace
}  // namespace takeaway
