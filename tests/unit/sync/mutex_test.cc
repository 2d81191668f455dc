#include "core/sync/mutex.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(Mutex, ThreadsExcludeEachOther) {
  constexpr uint32_t kThreadCount = 4;
  constexpr uint32_t kLockCount = 20'000;
  Mutex mutex;
  uint32_t guarded_count = 0;
  test::RunInParallel(kThreadCount, [&](uint32_t /*index*/) {
    for (uint32_t i = 0; i < kLockCount; ++i) {
      const MutexLock lock(mutex);
      const uint32_t previous_count = guarded_count;
      CpuPause();
      guarded_count = previous_count + 1;
    }
  });
  EXPECT_EQ(guarded_count, kThreadCount * kLockCount);
}

TEST(Mutex, WaitersBlockAndEachAcquiresItAfterAnUnlock) {
  constexpr uint32_t kThreadCount = 3;
  Mutex mutex;
  uint32_t guarded_count = 0;
  mutex.Lock();
  test::Threads threads(kThreadCount, [&](uint32_t /*index*/) {
    const MutexLock lock(mutex);
    ++guarded_count;
  });
  test::WaitUntilOtherThreadsSleep();
  EXPECT_EQ(guarded_count, 0U);
  mutex.Unlock();
  threads.Join();
  EXPECT_EQ(guarded_count, kThreadCount);
}

}  // namespace
}  // namespace takeaway
