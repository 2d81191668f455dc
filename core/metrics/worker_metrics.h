// The statistics of one worker, which it updates once for each batch.
#ifndef TAKEAWAY_CORE_METRICS_WORKER_METRICS_H_
#define TAKEAWAY_CORE_METRICS_WORKER_METRICS_H_

#include <cstdint>

#include "core/metrics/counter.h"
#include "core/metrics/stopwatch.h"

namespace takeaway {

// The fields of tq_stats_t.
struct QueueStats {
  uint64_t queued = 0;
  uint64_t run = 0;
  uint64_t dropped = 0;
  uint64_t refreshes = 0;
  uint64_t steals = 0;
  uint64_t forced_steals = 0;
  uint64_t parks = 0;
  uint64_t idle_ns = 0;
  uint64_t probes = 0;
};

struct WorkerMetrics {
  void AddTo(QueueStats& stats) const {
    stats.queued += queued.value();
    stats.run += run.value();
    stats.dropped += dropped.value();
    stats.refreshes += refreshes.value();
    stats.steals += steals.value();
    stats.forced_steals += forced_steals.value();
    stats.parks += parks.value();
    stats.idle_ns += idle_time.ReadNanoseconds();
    stats.probes += probes.value();
  }

  Counter queued;  // written by whichever thread has locked the local queue
  // The rest are written by the owner.
  Counter run;
  Counter dropped;
  Counter refreshes;
  Counter steals;
  Counter forced_steals;
  Counter parks;
  Counter probes;
  Stopwatch idle_time;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_METRICS_WORKER_METRICS_H_
