// An executor's statistics. Each worker has a set of counters that its owner
// writes without a read-modify-write, and every other thread shares one more
// set. A job may be added to one set and subtracted from another, so only the
// sums have meaning.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_METRICS_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_METRICS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/compiler.h"
#include "core/sync/atomic.h"

namespace takeaway {

// The fields of tq_executor_stats_t.
struct ExecutorStats {
  uint64_t queued = 0;
  uint64_t running = 0;
  uint64_t parked = 0;
  uint64_t ended = 0;
  uint64_t failed = 0;
  uint64_t cancelled = 0;
  uint64_t queued_ns = 0;
};

enum class JobMetric : uint8_t {
  kSpawned,
  kRunning,
  kParked,
  kEnded,
  kFailed,
  kCancelled,
  kQueuedNanoseconds,
};

// Relaxed, since no reader accesses other memory because of a value.
class alignas(kCacheLineBytes) JobMetrics {
 public:
  explicit JobMetrics(bool is_shared) : is_shared_(is_shared) {}

  void Add(JobMetric metric, int64_t amount = 1) {
    Atomic<int64_t>& value = values_[std::to_underlying(metric)];
    if (is_shared_) {
      value.FetchAdd(amount, kRelaxed);
    } else {
      value.Store(value.Load(kRelaxed) + amount, kRelaxed);
    }
  }
  int64_t Get(JobMetric metric) const {
    return values_[std::to_underlying(metric)].Load(kRelaxed);
  }

 private:
  std::array<Atomic<int64_t>,
             std::to_underlying(JobMetric::kQueuedNanoseconds) + 1>
      values_;
  const bool is_shared_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_METRICS_H_
