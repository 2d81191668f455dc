// Every decision that depends on the order of a queue's tasks. It is computed
// once from the configuration, and is immutable.
#ifndef TAKEAWAY_CORE_SCHEDULER_ORDERING_POLICY_H_
#define TAKEAWAY_CORE_SCHEDULER_ORDERING_POLICY_H_

#include <cstddef>
#include <cstdint>

#include "core/base/tuning.h"
#include "core/containers/backlog.h"
#include "core/scheduler/config.h"
#include "core/scheduler/request_flags.h"

namespace takeaway {

// With this many tasks in a batch the tasks are short, and several workers
// trade some order for speed.
inline constexpr size_t kLargeBatchCount =
    Tune<size_t>(32, {.stress = 2, .model = 1});

// Where a pushed task goes.
enum class PushRule : uint8_t {
  kFront,         // to the front of the batch
  kBack,          // to the push buffer
  kByKey,         // into the batch if its rank is good enough, else as kBack
  kByComparator,  // into the batch if it precedes the last task, else as kBack
};

// How workers take tasks from a producer's queue.
enum class InjectionRule : uint8_t {
  kWhole,   // all at once
  kSliced,  // a few chunks at a time, so that several workers share the sorting
  kExact,   // all at once, and before the next task: the order is exact
};

// What a worker publishes about the tasks that it would give to a thief.
struct PriorityHint {
  // The worker has nothing to give.
  static constexpr PriorityHint None() { return {kWorstRank, kWorstRank}; }
  // A thief must inspect the tasks themselves.
  static constexpr PriorityHint Unknown() { return {0, 0}; }

  Rank best;
  Rank worst;
};

class OrderingPolicy {
 public:
  // `cpu_count` limits how many of the workers run at once.
  OrderingPolicy(const SchedulerConfig& config, uint32_t cpu_count);

  const TaskFormat& format() const { return format_; }
  size_t task_size() const { return format_.size; }
  uint32_t worker_count() const { return worker_count_; }
  bool has_priorities() const { return format_.has_priorities(); }
  bool has_key() const { return format_.ordering == Ordering::kKey; }
  const std::optional<size_t>& group_offset() const { return group_offset_; }
  bool has_fixed_batch_size() const { return has_fixed_batch_size_; }

  PushRule push_rule() const { return push_rule_; }
  InjectionRule injection_rule() const { return injection_rule_; }
  // The request that tells a busy worker of injected tasks.
  RequestFlag injection_request() const { return injection_request_; }
  // The most tasks in a batch, and between two refreshes.
  size_t max_batch_count() const { return max_batch_count_; }
  size_t max_budget() const { return max_budget_; }
  // Whether a worker must compare its backlog with other workers' before it
  // runs any of it.
  bool has_shared_order() const { return has_shared_order_; }
  // Whether a worker that is ahead of the others should yield its processor.
  bool yields_when_ahead() const { return yields_when_ahead_; }

  // With priorities: whether task `a` runs before task `b`.
  bool Precedes(const char* a, const char* b) const;

  // `tasks` is in order and not empty.
  PriorityHint MakeHint(const TaskList& tasks) const;
  // With priorities. Each returns false only if `hint` rules it out: that the
  // best hinted task is no worse than `task`, and that all of them precede it.
  bool MayMatch(PriorityHint hint, const char* task) const;
  bool MayAllPrecede(PriorityHint hint, const char* task) const;

 private:
  const TaskFormat format_;
  const uint32_t worker_count_;
  const std::optional<size_t> group_offset_;
  const bool has_fixed_batch_size_;
  const PushRule push_rule_;
  const InjectionRule injection_rule_;
  const RequestFlag injection_request_;
  const size_t max_batch_count_;
  const size_t max_budget_;
  const bool has_shared_order_;
  const bool yields_when_ahead_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_ORDERING_POLICY_H_
