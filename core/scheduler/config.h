// What a scheduler is constructed from. The caller has validated every value.
#ifndef TAKEAWAY_CORE_SCHEDULER_CONFIG_H_
#define TAKEAWAY_CORE_SCHEDULER_CONFIG_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/containers/task_format.h"
#include "core/platform/thread.h"

// The handle by which callbacks know a Worker. It is never defined.
struct tq_worker;

namespace takeaway {

class WorkSource;

inline constexpr uint32_t kAnyWorker = UINT32_MAX;

struct ThreadConfig {
  ThreadOptions options;
  void (*on_start)(uint32_t index, void* user) = nullptr;
  void (*on_stop)(uint32_t index, void* user) = nullptr;
  void* user = nullptr;
};

struct SchedulerConfig {
  TaskFormat format;
  uint32_t worker_count = 1;
  size_t capacity = 0;    // 0: unbounded
  size_t batch_size = 0;  // 0: adaptive
  bool is_oneshot = false;
  std::optional<size_t> group_offset;

  void (*execute)(tq_worker* worker, void* task, void* user) = nullptr;
  void (*execute_batch)(tq_worker* worker, void* tasks, size_t count,
                        void* user) = nullptr;
  void (*drop)(void* task, void* user) = nullptr;
  void (*wake)(uint32_t worker_index, void* user) = nullptr;
  void* user = nullptr;

  WorkSource* work_source = nullptr;  // optional; outlives the scheduler
  ThreadConfig threads;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_CONFIG_H_
