#include "core/metrics/worker_metrics.h"

#include <gtest/gtest.h>

namespace takeaway {
namespace {

TEST(WorkerMetrics, AddToAccumulatesEachCounterInItsOwnField) {
  WorkerMetrics metrics;
  metrics.queued.Set(5);
  metrics.queued.Subtract(4);
  metrics.run.Add();
  metrics.run.Add();
  metrics.dropped.Add(3);
  metrics.refreshes.Add(4);
  metrics.steals.Add(5);
  metrics.forced_steals.Add(6);
  metrics.parks.Add(7);
  metrics.probes.Add(8);
  metrics.idle_time.Start(TimePoint(1ns));
  metrics.idle_time.Stop(TimePoint(10ns));

  QueueStats stats;
  metrics.AddTo(stats);
  metrics.AddTo(stats);
  EXPECT_EQ(stats.queued, 2U);
  EXPECT_EQ(stats.run, 4U);
  EXPECT_EQ(stats.dropped, 6U);
  EXPECT_EQ(stats.refreshes, 8U);
  EXPECT_EQ(stats.steals, 10U);
  EXPECT_EQ(stats.forced_steals, 12U);
  EXPECT_EQ(stats.parks, 14U);
  EXPECT_EQ(stats.probes, 16U);
  EXPECT_EQ(stats.idle_ns, 18U);
}

}  // namespace
}  // namespace takeaway
