// The reasons for a worker's owner to leave its per-task fast paths.
#ifndef TAKEAWAY_CORE_SCHEDULER_REQUEST_FLAGS_H_
#define TAKEAWAY_CORE_SCHEDULER_REQUEST_FLAGS_H_

#include <cstdint>

#include "core/sync/asymmetric_lock.h"

namespace takeaway {

enum RequestFlag : uint32_t {
  // The batch or the steal buffer is out of date.
  kRefreshRequested = AsymmetricLock::kFirstRequestFlag,
  // The injection queue has tasks that may precede the batch.
  kTasksInjected = kRefreshRequested << 1,
  // The injection queue has tasks that follow the batch but precede new pushes.
  kFifoTasksInjected = kRefreshRequested << 2,
  // The worker has no tasks, so its next push must notify the idle workers.
  kHasNoTasks = kRefreshRequested << 3,
  // Pushes count against a capacity.
  kCountPushes = kRefreshRequested << 4,
  // The scheduler is discarding its tasks.
  kRejectPushes = kRefreshRequested << 5,
};

inline constexpr uint32_t kPushRequests =
    kFifoTasksInjected | kHasNoTasks | kCountPushes | kRejectPushes;
inline constexpr uint32_t kTakeRequests = kRefreshRequested | kTasksInjected;

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_REQUEST_FLAGS_H_
