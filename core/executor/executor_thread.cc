#include "core/executor/executor_thread.h"

namespace takeaway {

void ExecutorThread::CancelRunningJobs() {
  for (Backoff backoff; !frame_lock_.TryLockRemote();) backoff.Wait();
  race_check_.RecordAccess();
  // A job in a frame is running or ending, so Cancel only sets its flag.
  for (JobFrame* frame = frame_; frame != nullptr; frame = frame->outer)
    frame->job.Cancel();
  frame_lock_.UnlockRemote();
}

}  // namespace takeaway
