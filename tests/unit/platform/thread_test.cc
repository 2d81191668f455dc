#include "core/platform/thread.h"

#include <gtest/gtest.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <functional>

#include "tests/support/process.h"

namespace takeaway {
namespace {

constexpr int kMaxNice = 19;
constexpr size_t kRequestedStackBytes = size_t{256} << 10;
thread_local volatile char large_thread_local[kRequestedStackBytes / 2];

void RunOnThread(const ThreadOptions& options, std::function<void()> body) {
  const auto thread = StartThread(
      options,
      [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
      },
      &body);
  ASSERT_TRUE(thread.has_value());
  JoinThread(*thread);
}

// Runs `body` on a configured thread. That is started by another thread, which
// first calls `change_environment` to differ from the creator of `options`.
void RunWithOtherStarter(const ThreadOptions& options,
                         const std::function<void()>& change_environment,
                         const std::function<void()>& body) {
  RunOnThread({}, [&] {
    change_environment();
    RunOnThread(options, [&] {
      ASSERT_TRUE(ConfigureCurrentThread(options, 0));
      body();
    });
  });
}

cpu_set_t GetAffinity() {
  cpu_set_t affinity = {};
  EXPECT_EQ(sched_getaffinity(0, sizeof(affinity), &affinity), 0);
  return affinity;
}

bool IsSignalBlocked(int signal) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, signal) == 1;
}

TEST(Thread, HasItsWholeStackBesideLargeThreadLocals) {
  size_t free_bytes = 0;
  RunOnThread({.stack_bytes = kRequestedStackBytes}, [&] {
    large_thread_local[0] = 1;
    pthread_attr_t attributes;
    void* stack_start = nullptr;
    size_t stack_bytes = 0;
    ASSERT_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    pthread_attr_getstack(&attributes, &stack_start, &stack_bytes);
    pthread_attr_destroy(&attributes);
    free_bytes = static_cast<char*>(__builtin_frame_address(0)) -
                 static_cast<char*>(stack_start);
  });
  EXPECT_GT(free_bytes, kRequestedStackBytes * 7 / 8);
}

TEST(Thread, BlocksAsynchronousSignalsUnlessItKeepsTheMask) {
  ASSERT_FALSE(IsSignalBlocked(SIGUSR1));
  for (const bool keeps_mask : {false, true}) {
    const ThreadOptions options = {.keeps_signal_mask = keeps_mask};
    RunOnThread(options, [&] {
      EXPECT_TRUE(IsSignalBlocked(SIGUSR1));
      ASSERT_TRUE(ConfigureCurrentThread(options, 0));
      EXPECT_EQ(IsSignalBlocked(SIGUSR1), !keeps_mask);
      EXPECT_FALSE(IsSignalBlocked(SIGSEGV));
    });
    EXPECT_FALSE(IsSignalBlocked(SIGUSR1));
  }
}

TEST(Thread, GetsTheAffinityOfTheCreatorOfItsOptions) {
  const cpu_set_t expected = GetAffinity();
  RunWithOtherStarter(
      {},
      [] {
        cpu_set_t single_cpu = {};
        CPU_SET(sched_getcpu(), &single_cpu);
        ASSERT_EQ(sched_setaffinity(0, sizeof(single_cpu), &single_cpu), 0);
      },
      [&] {
        const cpu_set_t affinity = GetAffinity();
        EXPECT_TRUE(CPU_EQUAL(&affinity, &expected));
      });
}

TEST(Thread, GetsTheSignalMaskOfTheCreatorOfItsOptions) {
  ASSERT_FALSE(IsSignalBlocked(SIGPROF));
  for (const bool keeps_mask : {false, true}) {
    RunWithOtherStarter(
        {.keeps_signal_mask = keeps_mask},
        [] {
          sigset_t all_signals;
          sigfillset(&all_signals);
          pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
        },
        [] { EXPECT_FALSE(IsSignalBlocked(SIGPROF)); });
  }
}

TEST(Thread, AddsItsNiceIncrementToTheValueOfTheCreatorOfItsOptions) {
  const int expected_nice = std::min(test::GetThreadNice() + 2, kMaxNice);
  RunWithOtherStarter(
      {.nice_increment = 2},
      [] { ASSERT_TRUE(ConfigureCurrentThread({.nice_increment = 1}, 0)); },
      [&] { EXPECT_EQ(test::GetThreadNice(), expected_nice); });
}

TEST(Thread, GetsTheSchedulingPolicyOfTheCreatorOfItsOptions) {
  const int expected_policy = sched_getscheduler(0);
  RunWithOtherStarter(
      {},
      [] {
        const sched_param parameters = {};
        ASSERT_EQ(sched_setscheduler(0, SCHED_BATCH, &parameters), 0);
      },
      [&] { EXPECT_EQ(sched_getscheduler(0), expected_policy); });
}

TEST(Thread, NameIsTruncatedSoThatTheIndexFits) {
  RunOnThread({}, [] {
    ASSERT_TRUE(ConfigureCurrentThread({.name = "pool"}, 3));
    EXPECT_EQ(test::GetThreadName(), "pool-3");
    ASSERT_TRUE(ConfigureCurrentThread({.name = "0123456789€"}, 123));
    EXPECT_EQ(test::GetThreadName(), "0123456789-123");
  });
}

TEST(Thread, NiceIncrementAffectsOnlyTheCallingThread) {
  const int initial_nice = test::GetThreadNice();
  RunOnThread({}, [&] {
    ASSERT_TRUE(ConfigureCurrentThread({.nice_increment = 2}, 0));
    EXPECT_EQ(test::GetThreadNice(), std::min(initial_nice + 2, kMaxNice));
  });
  EXPECT_EQ(test::GetThreadNice(), initial_nice);
}

TEST(Thread, LocalPointerIsPrivateAndInitiallyNull) {
  RunOnThread({}, [] {
    int value = 0;
    GetThreadLocalPointer() = &value;
    RunOnThread({}, [] { EXPECT_EQ(GetThreadLocalPointer(), nullptr); });
    EXPECT_EQ(GetThreadLocalPointer(), &value);
  });
}

}  // namespace
}  // namespace takeaway
