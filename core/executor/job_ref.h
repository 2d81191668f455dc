// The task that stands for a job in the scheduler's queues: a priority, and a
// counted reference to the job in one epoch.
//
// It is only a hint. Once a waiter has claimed the job or a cancel has ended
// it, the reference is stale, and whoever finds it releases it. The epoch keeps
// an earlier reference stale when the job is queued again. If the epoch wraps
// around, a stale reference merely runs the job early.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_REF_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_REF_H_

#include <cstddef>
#include <cstdint>

#include "core/executor/job.h"

namespace takeaway {

class JobRef {
 public:
  // The priority is the key, at this offset.
  static constexpr size_t kPriorityOffset = 0;

  JobRef() = default;
  // Takes over one of the caller's references.
  JobRef(Job& job, uint32_t epoch, int64_t priority)
      : priority_(priority),
        tagged_job_(reinterpret_cast<uintptr_t>(&job) | epoch) {}

  static const JobRef& FromTask(const char* task) {
    return *reinterpret_cast<const JobRef*>(task);
  }
  char* task() { return reinterpret_cast<char*>(this); }

  int64_t priority() const { return priority_; }
  Job& job() const {
    return *reinterpret_cast<Job*>(tagged_job_ & ~kEpochMask);
  }
  uint32_t epoch() const {
    return static_cast<uint32_t>(tagged_job_ & kEpochMask);
  }

  // If it is stale, releases it and returns true.
  bool ReleaseIfStale() const {
    const JobState state = job().state();
    if (state.stage == Stage::kQueued && state.epoch == epoch()) return false;
    job().Release();
    return true;
  }

 private:
  static constexpr uintptr_t kEpochMask =
      (uintptr_t{1} << JobState::kEpochBits) - 1;
  static_assert(alignof(Job) > kEpochMask);

  int64_t priority_;
  uintptr_t tagged_job_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_REF_H_
