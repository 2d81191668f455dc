// How a layer above the scheduler gives work to the workers.
#ifndef TAKEAWAY_CORE_SCHEDULER_WORK_SOURCE_H_
#define TAKEAWAY_CORE_SCHEDULER_WORK_SOURCE_H_

#include "core/base/time.h"
#include "core/containers/task_list.h"

namespace takeaway {

// When a source that had no work gains some, it calls
// Submitter::NotifyWorkSourceReady. The scheduler does not count the source's
// work, so the source holds a WorkToken if the scheduler must stay open for it.
class WorkSource {
 public:
  struct PollResult {
    TaskList tasks;  // oldest first; they become ordinary tasks
    // Makes Dispatcher::RunUntil return kPending before the next task, with the
    // worker active.
    bool has_urgent_work = false;
  };

  // Any thread. Returns kNoDeadline if there is no work, and otherwise the time
  // from which an idle worker should poll.
  virtual TimePoint GetReadyTime() const = 0;

  // Called in each refresh while there is work. The worker's local queue is
  // locked, so this must not use the worker or call the user.
  virtual PollResult Poll(TimePoint now, ChunkCache& cache) = 0;

 protected:
  ~WorkSource() = default;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WORK_SOURCE_H_
