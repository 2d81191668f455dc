// How many more tasks a worker hands out before it refreshes. Only the owner
// uses it.
#ifndef TAKEAWAY_CORE_SCHEDULER_TASK_BUDGET_H_
#define TAKEAWAY_CORE_SCHEDULER_TASK_BUDGET_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/scheduler/local_queue.h"

namespace takeaway {

class TaskBudget {
 public:
  // Zero or less when a refresh is due, as it always is for an idle worker.
  int64_t remaining() const { return remaining_; }
  // A loop may count down in a register, and store the result here.
  void set_remaining(int64_t remaining) { remaining_ = remaining; }
  // Every task that the worker has ever handed out.
  uint64_t total_used() const {
    return earlier_used_ + static_cast<uint64_t>(granted_ - remaining_);
  }

  // `span_count` is the most tasks to hand out at once.
  void Grant(size_t count, size_t span_count) {
    remaining_ = granted_ = static_cast<int64_t>(count);
    span_count_ = span_count;
  }
  // Withdraws what is left of the grant, and returns how much of it was used.
  uint64_t Revoke() {
    const auto used = static_cast<uint64_t>(granted_ - remaining_);
    earlier_used_ += used;
    remaining_ = granted_ = 0;
    return used;
  }

  // Moves 1 to `max_count` tasks from the batch to `out`, and returns the
  // number.
  size_t HandOutSpan(LocalQueue& queue, char* out, size_t max_count) {
    const size_t count = queue.PopSpan(out, std::min(max_count, span_count_));
    remaining_ -= static_cast<int64_t>(count);
    return count;
  }

 private:
  int64_t remaining_ = 0;
  size_t span_count_ = 1;
  int64_t granted_ = 0;
  uint64_t earlier_used_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_TASK_BUDGET_H_
