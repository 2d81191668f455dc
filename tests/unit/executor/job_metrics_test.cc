#include "core/executor/job_metrics.h"

#include <gtest/gtest.h>

#include <cstdint>

#include "tests/support/threads.h"

namespace takeaway {
namespace {

TEST(JobMetrics, EachMetricIsSeparateAndMayBeNegative) {
  for (const bool is_shared : {false, true}) {
    JobMetrics metrics(is_shared);
    metrics.Add(JobMetric::kParked, -1);
    metrics.Add(JobMetric::kQueuedNanoseconds, 40);
    metrics.Add(JobMetric::kQueuedNanoseconds, 2);
    EXPECT_EQ(metrics.Get(JobMetric::kSpawned), 0);
    EXPECT_EQ(metrics.Get(JobMetric::kParked), -1);
    EXPECT_EQ(metrics.Get(JobMetric::kQueuedNanoseconds), 42);
  }
}

TEST(JobMetrics, ASharedSetLosesNoConcurrentAddition) {
  JobMetrics metrics(/*is_shared=*/true);
  test::RunInParallel(4, [&](uint32_t) {
    for (int index = 0; index < 100'000; ++index)
      metrics.Add(JobMetric::kSpawned);
  });
  EXPECT_EQ(metrics.Get(JobMetric::kSpawned), 400'000);
}

}  // namespace
}  // namespace takeaway
