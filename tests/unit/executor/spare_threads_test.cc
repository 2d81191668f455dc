#include "core/executor/spare_threads.h"

#include <gtest/gtest.h>

#include <string>

#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(SpareThreads, RefusesAThreadAtTheLimitUntilOneHasExited) {
  const ThreadOptions options;
  test::Counter may_exit;
  SpareThreads spares(options, /*max_count=*/2);
  const auto wait_for_permission = [&] { may_exit.WaitForCount(); };
  EXPECT_EQ(spares.Start(0, wait_for_permission), Status::kOk);
  EXPECT_EQ(spares.Start(0, wait_for_permission), Status::kOk);
  EXPECT_EQ(spares.Start(0, [] { ADD_FAILURE(); }), Status::kFull);
  EXPECT_FALSE(spares.WaitUntilNone(TimePoint()));
  may_exit.Increment();
  EXPECT_TRUE(spares.WaitUntilNone(kNoDeadline));
  EXPECT_EQ(spares.Start(0, wait_for_permission), Status::kOk);
}

TEST(SpareThreads, NamesEachThreadAndWaitsForItWhenDestroyed) {
  const ThreadOptions options = {.name = "spare"};
  std::string name;
  {
    SpareThreads spares(options, /*max_count=*/1);
    EXPECT_EQ(spares.Start(5, [&] { name = test::GetThreadName(); }),
              Status::kOk);
  }
  EXPECT_EQ(name, "spare-5");
}

TEST(SpareThreads, AThreadThatTheSystemRefusesIsNotCounted) {
  const ThreadOptions options = {.stack_bytes = size_t{1} << 60};
  SpareThreads spares(options, /*max_count=*/1);
  EXPECT_EQ(spares.Start(0, [] { ADD_FAILURE(); }), Status::kSystem);
  EXPECT_TRUE(spares.WaitUntilNone(TimePoint()));
}

}  // namespace
}  // namespace takeaway
