// The state of a job, which fits one atomic word.
//
//   kQueued --> kRunning --> (kEnding) --> kEnded
//      ^          |  |
//      +----------+  |
//      +-- kParked <-+
//
// A run that returns kPending parks the job. If the job was woken during that
// run, it is queued again instead: a yield.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_STATE_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_STATE_H_

#include <cstdint>

#include "core/base/status.h"

namespace takeaway {

enum class Stage : uint32_t {
  kQueued,
  kRunning,
  kParked,
  // Its result is fixed, and its `done` callback is running or being posted.
  kEnding,
  kEnded,
};

struct JobState {
  static constexpr uint32_t kEpochBits = 6;

  Status GetResult() const { return static_cast<Status>(result); }

  Stage stage : 3 = Stage::kQueued;
  // A Status, from kEnding on.
  uint32_t result : 3 = 0;
  // It was woken during the current run.
  uint32_t is_woken : 1 = 0;
  uint32_t is_cancelled : 1 = 0;
  // It is queued because of a yield.
  uint32_t has_yielded : 1 = 0;
  // Set until it is first claimed, or is cancelled.
  uint32_t holds_capacity : 1 = 0;
  uint32_t is_in_inbox : 1 = 0;
  // A thread sleeps on this word until the job ends, or until it leaves
  // kRunning or kParked.
  uint32_t has_end_sleeper : 1 = 0;
  uint32_t has_change_sleeper : 1 = 0;
  // A hint that a spare thread is running its descendants. See JobWaiter.
  uint32_t are_children_assigned : 1 = 0;
  // Advances each time that the job is queued again. See JobRef.
  uint32_t epoch : kEpochBits = 0;
  // Threads that have queued or cancelled the job, and are still using its
  // executor.
  uint32_t pin_count : 12 = 0;
};
static_assert(sizeof(JobState) == sizeof(uint32_t));

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_STATE_H_
