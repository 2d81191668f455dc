#include "core/scheduler/ordering_policy.h"

#include <algorithm>
#include <utility>

namespace takeaway {
namespace {

constexpr size_t kMaxUnorderedBatchCount =
    Tune<size_t>(4096, {.stress = 16, .model = 4});
constexpr size_t kMaxPriorityBatchCount =
    Tune<size_t>(256, {.stress = 8, .model = 4});
constexpr size_t kMaxGroupedBatchCount =
    Tune<size_t>(512, {.stress = 16, .model = 4});

PushRule SelectPushRule(const SchedulerConfig& config) {
  if (config.group_offset) return PushRule::kBack;
  switch (config.format.ordering) {
    case Ordering::kLifo:
      return PushRule::kFront;
    case Ordering::kFifo:
      return PushRule::kBack;
    case Ordering::kKey:
      return PushRule::kByKey;
    case Ordering::kComparator:
      return PushRule::kByComparator;
  }
  std::unreachable();
}

InjectionRule SelectInjectionRule(const SchedulerConfig& config) {
  if (!config.format.has_priorities()) return InjectionRule::kWhole;
  return config.worker_count > 1 ? InjectionRule::kSliced
                                 : InjectionRule::kExact;
}

size_t GetMaxBatchCount(const SchedulerConfig& config, uint32_t cpu_count) {
  size_t count = kMaxUnorderedBatchCount;
  if (config.format.has_priorities()) {
    // The batch of every other running worker adds to the rank error.
    count = std::min(config.worker_count, cpu_count) > 2
                ? (kMaxPriorityBatchCount + 3) / 4
                : kMaxPriorityBatchCount;
  }
  if (config.group_offset) count = kMaxGroupedBatchCount;
  if (config.batch_size != 0) count = config.batch_size;
  return std::clamp<size_t>(kMaxBatchBytes / config.format.size, 1, count);
}

size_t GetMaxBudget(const SchedulerConfig& config, size_t max_batch_count) {
  const size_t budget = config.format.has_priorities() || config.batch_size != 0
                            ? max_batch_count
                            : kMaxUnorderedBatchCount;
  if (config.capacity == 0) return budget;
  // Each worker's count against the capacity is wrong by up to one budget.
  return std::clamp<size_t>(config.capacity / 8 / config.worker_count, 1,
                            budget);
}

}  // namespace

OrderingPolicy::OrderingPolicy(const SchedulerConfig& config,
                               uint32_t cpu_count)
    : format_(config.format),
      worker_count_(config.worker_count),
      group_offset_(config.group_offset),
      has_fixed_batch_size_(config.batch_size != 0),
      push_rule_(SelectPushRule(config)),
      injection_rule_(SelectInjectionRule(config)),
      injection_request_(format_.ordering == Ordering::kFifo
                             ? kFifoTasksInjected
                             : kTasksInjected),
      max_batch_count_(GetMaxBatchCount(config, cpu_count)),
      max_budget_(GetMaxBudget(config, max_batch_count_)),
      has_shared_order_(worker_count_ > 1 &&
                        format_.ordering != Ordering::kLifo),
      yields_when_ahead_(has_priorities() && worker_count_ > cpu_count) {}

bool OrderingPolicy::Precedes(const char* a, const char* b) const {
  return has_key() ? takeaway::Precedes(format_.key, a, b)
                   : takeaway::Precedes(format_.comparator, a, b);
}

PriorityHint OrderingPolicy::MakeHint(const TaskList& tasks) const {
  if (!has_key()) return PriorityHint::Unknown();
  return {format_.key.GetRank(tasks.front_span().data()),
          format_.key.GetRank(tasks.back_end() - format_.size)};
}

bool OrderingPolicy::MayMatch(PriorityHint hint, const char* task) const {
  return has_key() ? hint.best <= format_.key.GetRank(task)
                   : hint.best != PriorityHint::None().best;
}

bool OrderingPolicy::MayAllPrecede(PriorityHint hint, const char* task) const {
  return has_key() ? hint.worst < format_.key.GetRank(task)
                   : hint.worst != PriorityHint::None().worst;
}

}  // namespace takeaway
