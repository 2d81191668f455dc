#include "core/executor/completion_queue.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "core/platform/last_error.h"
#include "tests/support/process.h"
#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

struct CompletionFixture : JobFactory {
  // Posts a job that has been cancelled. `done` must outlive the dispatch.
  Job& PostJob(std::function<void()>& done) {
    Job& job = CreateJob({.done =
                              [](int32_t /*result*/, void* user) {
                                (*static_cast<std::function<void()>*>(user))();
                              },
                          .user = &done},
                         JobState{.stage = Stage::kRunning});
    job.BeginEnd(Status::kCancelled, /*has_callback=*/true);
    queue->AddExpected();
    queue->Post(job);
    return job;
  }
  bool IsReadable() const { return test::IsReadable(queue->descriptor()); }

  const std::unique_ptr<CompletionQueue> queue =
      CompletionQueue::Create().value();
};

TEST(CompletionQueue, DispatchesOldestFirstAndIsReadableUntilNoneIsLeft) {
  CompletionFixture fixture;
  std::vector<int> order;
  std::function<void()> first = [&] { order.push_back(1); };
  std::function<void()> second = [&] { order.push_back(2); };
  EXPECT_FALSE(fixture.IsReadable());
  fixture.PostJob(first);
  fixture.PostJob(second);
  for (int index = 0; index < 2; ++index) {
    EXPECT_TRUE(fixture.IsReadable());
    EXPECT_EQ(fixture.queue->Dispatch(1), 1U);
  }
  EXPECT_FALSE(fixture.IsReadable());
  EXPECT_EQ(order, (std::vector{1, 2}));

  fixture.PostJob(first);
  EXPECT_TRUE(fixture.IsReadable());
  EXPECT_EQ(fixture.queue->Dispatch(SIZE_MAX), 1U);
}

TEST(CompletionQueue, AJobHasEndedBeforeItsCallbackWhoseExceptionIsContained) {
  CompletionFixture fixture;
  const Job* job = nullptr;
  std::function<void()> done = [&] {
    EXPECT_TRUE(job->has_ended());
    throw std::runtime_error("from done");
  };
  job = &fixture.PostJob(done);
  fixture.PostJob(done);
  EXPECT_EQ(fixture.queue->Dispatch(SIZE_MAX), 2U);
  EXPECT_EQ(job->state().GetResult(), Status::kCancelled);
  EXPECT_STREQ(GetLastErrorBuffer().data(), "from done");
}

TEST(CompletionQueue, CloseIsRefusedWhileAJobIsExpectedAndInsideDispatch) {
  CompletionFixture fixture;
  int done_count = 0;
  std::function<void()> done = [&] {
    ++done_count;
    EXPECT_FALSE(fixture.queue->Close());
  };
  fixture.PostJob(done);
  fixture.queue->AddExpected();
  EXPECT_FALSE(fixture.queue->Close());
  EXPECT_EQ(done_count, 0);
  fixture.queue->RemoveExpected();
  EXPECT_TRUE(fixture.queue->Close());
  EXPECT_EQ(done_count, 1);
}

}  // namespace
}  // namespace takeaway
