// How many tasks a worker runs between refreshes, puts in a batch, hands out in
// one span and publishes for thieves. All follow from the rate at which its
// latest tasks ran. It reads no clock and no shared state.
#ifndef TAKEAWAY_CORE_SCHEDULER_BATCH_SIZER_H_
#define TAKEAWAY_CORE_SCHEDULER_BATCH_SIZER_H_

#include <cstddef>
#include <cstdint>

#include "core/base/time.h"
#include "core/base/tuning.h"
#include "core/scheduler/ordering_policy.h"

namespace takeaway {

class BatchSizer {
 public:
  // The intended time between two refreshes.
  static constexpr Duration kBatchTime = Tune<Duration>(32us, {.model = 32ns});
  static constexpr size_t kMaxSpanCount =
      Tune<size_t>(256, {.stress = 4, .model = 2});

  explicit BatchSizer(const OrderingPolicy& ordering) : ordering_(ordering) {}

  // The estimate falls at once, but rises to at most four times `task_count`.
  void RecordBatch(uint64_t task_count, Duration elapsed);
  // Call when the next tasks may be unlike the latest ones.
  void ResetEstimate() { tasks_per_batch_time_ = 1; }

  // The tasks to hand out before the next refresh.
  size_t GetBudget() const;
  // The most tasks to hand out at once.
  size_t GetSpanCount() const;
  // The size of a batch, for a worker with plenty of tasks.
  size_t GetPreferredBatchCount() const;
  // The size of a batch, for a worker that holds `queued_count` tasks.
  size_t GetBatchCount(size_t queued_count) const;
  // How far a batch may fall short of `batch_count`, if that saves sorting.
  size_t GetMinBatchCount(size_t batch_count) const;
  // The tasks to publish for thieves, beside a batch of `batch_count`.
  size_t GetStealBatchCount(size_t batch_count,
                            uint32_t idle_worker_count) const;

 private:
  bool is_grouped() const { return ordering_.group_offset().has_value(); }

  const OrderingPolicy& ordering_;
  uint64_t tasks_per_batch_time_ = 1;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_BATCH_SIZER_H_
