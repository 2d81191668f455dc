// Checks of the arguments that several calls share. Each sets the last error if
// it fails.
#ifndef TAKEAWAY_C_API_ARGUMENTS_H_
#define TAKEAWAY_C_API_ARGUMENTS_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "c_api/errors.h"
#include "core/scheduler/scheduler.h"
#include "takeaway.h"

namespace takeaway {

static_assert(TQ_ANY_WORKER == kAnyWorker && TQ_ALL_WORKERS == kAnyWorker);
static_assert(ToTimeout(TQ_FOREVER) == kNoTimeout);

// The first comparison keeps the product from overflowing.
inline bool AreTasksValid(const void* tasks, size_t count, size_t task_size) {
  return count <= TQ_MAX_CALL_BYTES && count * task_size <= TQ_MAX_CALL_BYTES &&
         (tasks != nullptr || count == 0);
}

// Explains why AreTasksValid is false. `count_name` is the parameter's name.
[[gnu::cold, gnu::noinline]] inline tq_status_t RejectTasks(
    const void* tasks, const char* count_name, size_t count, size_t task_size) {
  if (tasks == nullptr)
    return ReturnInvalid("tasks is null, but {} is {}", count_name, count);
  return ReturnInvalid(
      "{0} is {1}; {0} * task_size ({2}) must be at most {3} bytes", count_name,
      count, task_size, TQ_MAX_CALL_BYTES);
}

inline std::optional<Phase> CheckShutdownMode(uint32_t mode) {
  if (mode == TQ_DRAIN) return Phase::kDraining;
  if (mode == TQ_DISCARD) return Phase::kDiscarding;
  RejectCall("mode is {}; it must be TQ_DRAIN (0) or TQ_DISCARD (1)", mode);
  return std::nullopt;
}

inline bool CheckWorkerIndex(const Scheduler& scheduler, const char* name,
                             uint32_t index) {
  if (index < scheduler.config().worker_count) return true;
  RejectCall("{} is {}; the queue has {} workers", name, index,
             scheduler.config().worker_count);
  return false;
}

}  // namespace takeaway

#endif  // TAKEAWAY_C_API_ARGUMENTS_H_
