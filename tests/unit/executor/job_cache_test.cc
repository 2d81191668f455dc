#include "core/executor/job_cache.h"

#include <gtest/gtest.h>

#include <cstddef>

#include "tests/unit/support/job_factory.h"
#include "tests/unit/support/pool_exhaustion.h"

namespace takeaway {
namespace {

TEST(JobCache, ShortLivedJobsNeedNoFurtherMapping) {
  JobFactory factory;
  auto* const pool =
      new JobSlabPool(factory.executor(), /*may_use_huge_pages=*/false);
  const size_t initial_count = GetMmapCount();
  {
    JobCache cache;
    for (int index = 0; index < 10'000; ++index)
      cache.CreateJob(*pool, {}, JobState(), /*reference_count=*/1)->Release();
  }
  EXPECT_EQ(GetMmapCount() - initial_count, 1U);
  pool->Close();
}

TEST(JobCache, ReturnsItsUnusedSlotsWhenItIsDestroyed) {
  JobFactory factory;
  auto* const pool =
      new JobSlabPool(factory.executor(), /*may_use_huge_pages=*/false);
  const void* address = nullptr;
  {
    JobCache cache;
    Job* const job =
        cache.CreateJob(*pool, {}, JobState(), /*reference_count=*/1);
    address = job;
    job->Release();
    pool->Close();
    EXPECT_TRUE(IsMapped(address));
  }
  EXPECT_FALSE(IsMapped(address));
}

}  // namespace
}  // namespace takeaway
