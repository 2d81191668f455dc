#include "core/scheduler/worker_slot.h"

#include <gtest/gtest.h>

#include "tests/unit/support/worker_fixture.h"

namespace takeaway {
namespace {

TEST(WorkerSlot, RemoteLockExcludesTheOwnerAndMakesItRefresh) {
  WorkerPair pair(Ordering::kFifo);
  OwnedSlot& slot = pair.victim.slot;
  {
    const OwnedSlot::Guard core = slot.Lock();
    EXPECT_FALSE(core.had_request(kRefreshRequested));
    EXPECT_FALSE(slot.TryLockRemote());
  }
  {
    const auto guard = slot.TryLockRemote();
    EXPECT_TRUE(guard);
    EXPECT_FALSE(slot.TryLockRemote());
  }
  EXPECT_TRUE(slot.is_owner_away());
  EXPECT_TRUE(slot.Lock().had_request(kRefreshRequested));
  EXPECT_FALSE(slot.is_owner_away());
}

TEST(WorkerSlot, RemoteUnlockReclaimsTheStealBufferUnlessItIsKept) {
  for (const bool keeps : {false, true}) {
    WorkerPair pair(Ordering::kKey);
    pair.victim.AddKeys({1, 2}, /*published_count=*/1);
    if (auto guard = pair.victim.slot.TryLockRemote(); guard && keeps) {
      guard->KeepStealBuffer();
    }
    EXPECT_EQ(pair.victim.slot.TakeSnapshot(TimePoint()).has_steal_batch,
              keeps);
    QueueStats stats;
    pair.victim.slot.AddStatsTo(stats);
    EXPECT_EQ(stats.queued, 2U);
  }
}

TEST(WorkerSlot, RemoteUnlockReleasesTheTokenOfAnEmptyVictim) {
  WorkerPair pair(Ordering::kFifo);
  pair.victim.AddKeys({});
  ASSERT_TRUE(pair.worker.state.TryActivate());
  EXPECT_TRUE(pair.victim.slot.TryLockRemote());
  pair.worker.state.Deactivate({});
  EXPECT_TRUE(pair.IsIdle());
}

TEST(WorkerSlot, HasOneOwnerAtATime) {
  WorkerPair pair(Ordering::kFifo);
  OwnedSlot& slot = pair.worker.slot;
  EXPECT_TRUE(slot.TryAcquireOwnership());
  EXPECT_FALSE(slot.TryAcquireOwnership());
  slot.ReleaseOwnership();
  EXPECT_TRUE(slot.TryAcquireOwnership());
}

}  // namespace
}  // namespace takeaway
