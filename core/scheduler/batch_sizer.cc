#include "core/scheduler/batch_sizer.h"

#include <algorithm>

#include "core/containers/priority_queue.h"

namespace takeaway {
namespace {

constexpr Duration kGroupedBatchTime = Tune<Duration>(256us, {.model = 32ns});

// A task in a span cannot be stolen. Tasks that wait for each other run at most
// two between refreshes, which cannot raise the estimate to this value, so they
// are handed out one at a time.
constexpr size_t kMinSpanCount = Tune<size_t>(9, {.stress = 2, .model = 2});

// Without priorities, however slow the tasks are.
constexpr size_t kMinUnorderedStealCount =
    Tune<size_t>(64, {.stress = 2, .model = 1});

}  // namespace

void BatchSizer::RecordBatch(uint64_t task_count, Duration elapsed) {
  const Duration batch_time = is_grouped() ? kGroupedBatchTime : kBatchTime;
  tasks_per_batch_time_ = std::clamp<uint64_t>(
      task_count * batch_time.count() / (elapsed.count() + 1), 1,
      std::max(tasks_per_batch_time_, 4 * task_count));
}

size_t BatchSizer::GetBudget() const {
  return std::min<uint64_t>(tasks_per_batch_time_, ordering_.max_budget());
}

size_t BatchSizer::GetSpanCount() const {
  if (tasks_per_batch_time_ < kMinSpanCount) return 1;
  return std::min({GetBudget(), kMaxSpanCount, ordering_.max_batch_count()});
}

size_t BatchSizer::GetPreferredBatchCount() const {
  if (ordering_.has_fixed_batch_size()) return ordering_.max_batch_count();
  // Grouping needs many tasks to choose from, even when they are slow.
  return std::min<uint64_t>((is_grouped() ? 32 : 1) * tasks_per_batch_time_,
                            ordering_.max_batch_count());
}

// Half of the tasks are left for thieves. A batch ignores other workers' tasks,
// and a span its own children, so with priorities it is a smaller part still.
size_t BatchSizer::GetBatchCount(size_t queued_count) const {
  size_t count =
      ordering_.worker_count() == 1 ? queued_count : (queued_count + 1) / 2;
  if (ordering_.has_priorities() && !is_grouped() &&
      !ordering_.has_fixed_batch_size()) {
    count = std::min(count, std::max(queued_count / 3, 2 * kMinSortCount));
  }
  return std::clamp<size_t>(count, 1, GetPreferredBatchCount());
}

size_t BatchSizer::GetMinBatchCount(size_t batch_count) const {
  return ordering_.has_fixed_batch_size() || is_grouped()
             ? batch_count
             : (batch_count + 1) / 2;
}

// With priorities there is a batch for each idle worker, so that urgent tasks
// spread through the workers as a tree.
size_t BatchSizer::GetStealBatchCount(size_t batch_count,
                                      uint32_t idle_worker_count) const {
  if (ordering_.worker_count() == 1) return 0;
  return ordering_.has_priorities()
             ? (batch_count + 1) / 2 + batch_count * idle_worker_count
             : std::max(batch_count, kMinUnorderedStealCount);
}

}  // namespace takeaway
