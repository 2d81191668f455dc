#include "core/sync/asymmetric_lock.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>

#include "tests/support/threads.h"

namespace takeaway {
namespace {

constexpr uint32_t kRequestA = AsymmetricLock::kFirstRequestFlag;
constexpr uint32_t kRequestB = 2 * AsymmetricLock::kFirstRequestFlag;

TEST(AsymmetricLock, FastPathFailsOnlyForTheGivenFlagsOrAnAbsentOwner) {
  AsymmetricLock lock(FenceKind::kProcess, kRequestA);
  ASSERT_TRUE(lock.TryLockFast(kRequestB));
  lock.UnlockFast();
  EXPECT_FALSE(lock.TryLockFast(kRequestA));
  EXPECT_EQ(lock.Lock(), kRequestA);
  lock.MarkOwnerAway();
  lock.Unlock();
  EXPECT_FALSE(lock.TryLockFast(0));

  lock.Lock();
  EXPECT_FALSE(lock.is_owner_away());
  lock.ClearFlags(kRequestA);
  lock.Unlock();
  EXPECT_TRUE(lock.TryLockFast(kRequestA));
}

TEST(AsymmetricLock, FastPathAlwaysFailsWithoutAProcessFence) {
  AsymmetricLock lock(FenceKind::kFull);
  EXPECT_FALSE(lock.TryLockFast(0));
  EXPECT_EQ(lock.Lock(), 0U);
}

TEST(AsymmetricLock, AdmitsOneRemoteThreadAndDeliversItsRequestToTheOwner) {
  AsymmetricLock lock(FenceKind::kFull);
  lock.Lock();
  EXPECT_TRUE(lock.is_locked());
  EXPECT_FALSE(lock.TryLockRemote());
  lock.Unlock();
  ASSERT_TRUE(lock.TryLockRemote());
  EXPECT_TRUE(lock.is_locked());
  EXPECT_FALSE(lock.TryLockRemote());
  lock.UnlockRemote(kRequestB);
  EXPECT_FALSE(lock.is_locked());
  EXPECT_EQ(lock.Lock(), kRequestB);
}

TEST(AsymmetricLock, OwnerAndRemoteThreadExcludeEachOther) {
  constexpr uint64_t kRemoteLockCount = 2000;
  for (const FenceKind fence_kind : {SelectFenceKind(), FenceKind::kFull}) {
    AsymmetricLock lock(fence_kind);
    uint64_t guarded_count = 0;
    uint64_t owner_lock_count = 0;
    std::atomic<bool> is_done = false;
    test::Threads remote_thread(1, [&](uint32_t /*index*/) {
      const test::WaitScope scope("TryLockRemote to succeed");
      for (uint64_t i = 0; i < kRemoteLockCount; ++i) {
        for (Backoff backoff; !lock.TryLockRemote();) backoff.Wait();
        const uint64_t previous_count = guarded_count;
        CpuPause();
        guarded_count = previous_count + 1;
        lock.UnlockRemote();
      }
      is_done = true;
    });
    for (; !is_done; ++owner_lock_count) {
      if (!lock.TryLockFast(0)) lock.Lock();
      ++guarded_count;
      lock.Unlock();
      if (owner_lock_count % 1000 == 0) YieldCpu();
    }
    remote_thread.Join();
    EXPECT_EQ(guarded_count, owner_lock_count + kRemoteLockCount);
  }
}

}  // namespace
}  // namespace takeaway
