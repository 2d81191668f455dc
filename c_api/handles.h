// Converts handles to the core's objects. A handle is the address of its
// object.
#ifndef TAKEAWAY_C_API_HANDLES_H_
#define TAKEAWAY_C_API_HANDLES_H_

#include "c_api/errors.h"
#include "core/executor/completion_queue.h"
#include "core/executor/executor.h"
#include "core/scheduler/scheduler.h"
#include "takeaway.h"

namespace takeaway {

// Not inlined: RejectCall takes references, so every valid call would store
// `name` on its stack.
[[gnu::cold, gnu::noinline]] inline void RejectHandle(const char* name,
                                                      const void* handle) {
  RejectCall("{} {}", name,
             handle == nullptr
                 ? "is null"
                 : "was created by the parent of this forked process");
}

// Returns null, having set the last error, for a handle that is null or that a
// fork inherited.
template <typename Object>
[[gnu::always_inline]] inline Object* CheckHandle(const char* name,
                                                  const void* handle) {
  auto* object = static_cast<Object*>(const_cast<void*>(handle));
  if (object != nullptr && !object->is_inherited()) [[likely]] {
    return object;
  }
  RejectHandle(name, handle);
  return nullptr;
}

inline Scheduler* FromHandle(const tq_queue_t* queue) {
  return CheckHandle<Scheduler>("queue", queue);
}
inline Worker* FromHandle(const tq_worker_t* worker) {
  return CheckHandle<Worker>("worker", worker);
}
inline Submitter::Enqueuer* FromHandle(const tq_enqueuer_t* enqueuer) {
  return CheckHandle<Submitter::Enqueuer>("enqueuer", enqueuer);
}
inline Executor* FromHandle(const tq_executor_t* executor) {
  return CheckHandle<Executor>("executor", executor);
}
inline Job* FromHandle(const tq_job_t* job) {
  return CheckHandle<Job>("job", job);
}
inline CompletionQueue* FromHandle(const tq_completions_t* completions) {
  return CheckHandle<CompletionQueue>("completions", completions);
}

}  // namespace takeaway

#endif  // TAKEAWAY_C_API_HANDLES_H_
