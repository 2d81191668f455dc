#include "core/executor/job_allocator.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <vector>

#include "tests/support/threads.h"
#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

TEST(JobAllocator, AJobFindsItsExecutorAndOutlivesTheAllocator) {
  JobFactory factory;
  Job* const job =
      JobAllocator(factory.executor())
          .CreateJob(/*cache=*/nullptr, {.priority = 7}, JobState(),
                     /*reference_count=*/2);
  const void* const address = job;
  EXPECT_EQ(&GetExecutor(*job), &factory.executor());
  job->Release();
  EXPECT_EQ(job->spec().priority, 7);
  job->Release();
  EXPECT_FALSE(IsMapped(address));
}

TEST(JobAllocator, ThreadsWithoutACacheNeverShareASlot) {
  constexpr uint32_t kThreadCount = 4;
  JobFactory factory;
  JobAllocator allocator(factory.executor());
  std::array<std::vector<Job*>, kThreadCount> jobs;
  test::RunInParallel(kThreadCount, [&](uint32_t index) {
    while (jobs[index].size() < 3000) {
      jobs[index].push_back(allocator.CreateJob(
          /*cache=*/nullptr, {.user = &jobs[index]}, JobState(),
          /*reference_count=*/1));
    }
  });
  test::RunInParallel(kThreadCount, [&](uint32_t index) {
    for (Job* job : jobs[index]) {
      ASSERT_EQ(job->spec().user, &jobs[index]);
      job->Release();
    }
  });
}

}  // namespace
}  // namespace takeaway
