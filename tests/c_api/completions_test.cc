// Results that reach an event loop through a descriptor.
#include <fcntl.h>

#include <stdexcept>
#include <thread>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

tq_completions_t* CreateCompletions() {
  tq_completions_t* completions = nullptr;
  tq_error_t error = {"stale"};
  EXPECT_OK(tq_completions_create(&completions, &error));
  EXPECT_STREQ(error.message, "");
  return completions;
}

// One iteration of an event loop.
size_t WaitAndDispatch(tq_completions_t* completions, size_t max) {
  EXPECT_TRUE(IsReadable(tq_completions_fd(completions), -1));
  return tq_completions_dispatch(completions, max);
}

TEST(Completions, AreReadableExactlyWhileAnyWaitsAndComeOldestFirst) {
  tq_completions_t* completions = CreateCompletions();
  const int descriptor = tq_completions_fd(completions);
  EXPECT_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
  EXPECT_FALSE(IsReadable(descriptor));
  EXPECT_EQ(tq_completions_dispatch(completions, SIZE_MAX), 0U);

  Executor executor({.threads = 1});
  int done = 0;
  for (int i = 0; i < 10; ++i) {
    const Job job = executor.Spawn(
        {.done = [&done, i](tq_status_t) { EXPECT_EQ(done++, i); },
         .completions = completions});
    EXPECT_OK(job.Wait());
  }
  executor.Destroy();
  EXPECT_EQ(done, 0);
  for (const size_t max : {0, 1, 4, 5}) {
    EXPECT_TRUE(IsReadable(descriptor));
    EXPECT_EQ(tq_completions_dispatch(completions, max), max);
  }
  EXPECT_EQ(done, 10);
  EXPECT_FALSE(IsReadable(descriptor));
  EXPECT_OK(tq_completions_destroy(completions));
}

// Few jobs are in flight, so each arrives about when the loop is clearing.
TEST_P(AnyWorkers, NoCompletionIsLostWhileTheLoopClearsItsDescriptor) {
  constexpr size_t kJobs = 5000;
  const std::thread::id loop = std::this_thread::get_id();
  tq_completions_t* completions = CreateCompletions();
  Executor first({.threads = workers()});
  Executor second({.threads = 1});
  size_t spawned = 0;
  const std::function<void(tq_status_t)> spawn_next = [&](tq_status_t result) {
    EXPECT_OK(result);
    EXPECT_TRUE(std::this_thread::get_id() == loop);
    if (spawned == kJobs) return;
    (++spawned % 3 == 0 ? second : first)
        .Spawn({.done = spawn_next, .completions = completions});
  };
  for (int i = 0; i < 3; ++i) spawn_next(TQ_OK);
  for (size_t done = 0; done < kJobs;) {
    done += WaitAndDispatch(completions, done % 2 == 0 ? 1 : SIZE_MAX);
  }
  EXPECT_OK(tq_completions_destroy(completions));
}

TEST(Completions, CannotBeDestroyedWhileNeededAndDispatchTheRest) {
  tq_completions_t* completions = CreateCompletions();
  Executor executor({.threads = 1});
  tq_status_t result = TQ_PENDING;
  const Job job =
      executor.Spawn({.run = [](tq_job_t*) { return TQ_PENDING; },
                      .done =
                          [&](tq_status_t status) {
                            result = status;
                            EXPECT_INVALID(tq_completions_destroy(completions));
                          },
                      .completions = completions});
  EXPECT_INVALID(tq_completions_destroy(completions));
  tq_job_cancel(job);
  EXPECT_STATUS(job.Wait(), TQ_CANCELLED);
  EXPECT_OK(tq_completions_destroy(completions));
  EXPECT_STATUS(result, TQ_CANCELLED);
}

TEST(Completions, ARefusedJobDoesNotHoldThem) {
  tq_completions_t* completions = CreateCompletions();
  Executor executor({.threads = 1});
  executor.DrainAndJoin();
  EXPECT_STATUS(executor.TrySpawn({.completions = completions}), TQ_CLOSED);
  EXPECT_OK(tq_completions_destroy(completions));
}

TEST(Completions, ADoneMayThrowDispatchOrDestroyTheExecutor) {
  tq_completions_t* completions = CreateCompletions();
  Executor executor({.threads = 1});
  int done = 0;
  for (int i = 0; i < 4; ++i) {
    executor.Spawn({.done =
                        [&](tq_status_t) {
                          if (++done == 1) throw std::runtime_error("done");
                          executor.Destroy();
                          tq_completions_dispatch(completions, 1);
                        },
                    .completions = completions});
  }
  while (done < 4) WaitAndDispatch(completions, SIZE_MAX);
  EXPECT_OK(tq_completions_destroy(completions));
  EXPECT_EQ(done, 4);
}

// The executor's thread may still be inside the delivery.
TEST_P(AnyWorkers, CompletionsMayBeDestroyedAsSoonAsTheLastIsDispatched) {
  Executor executor({.threads = workers()});
  for (int round = 0; round < 500; ++round) {
    tq_completions_t* completions = CreateCompletions();
    executor.Spawn({.completions = completions});
    while (round % 2 == 0 ? WaitAndDispatch(completions, 1) == 0
                          : tq_completions_dispatch(completions, 1) == 0) {
      std::this_thread::yield();
    }
    EXPECT_OK(tq_completions_destroy(completions));
  }
}

}  // namespace
}  // namespace takeaway::test
