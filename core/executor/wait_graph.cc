#include "core/executor/wait_graph.h"

#include "core/platform/fork_generation.h"
#include "core/sync/backoff.h"

namespace takeaway {

void WaitGraph::Lock() {
  const uint32_t locked = ForkGeneration().value() + 1;
  for (Backoff backoff; lock_.Exchange(locked, kAcquire) == locked;)
    backoff.Wait();
}

bool WaitGraph::TryAddWait(ExecutorThread& thread, const Job& job) {
  Lock();
  ExecutorThread* runner = job.runner.Load(kAcquire);
  while (runner != nullptr && runner != &thread) {
    runner->awaited_job_race_check.RecordAccess();
    runner = runner->awaited_job != nullptr
                 ? runner->awaited_job->runner.Load(kAcquire)
                 : nullptr;
  }
  if (runner == nullptr) thread.awaited_job = &job;
  Unlock();
  return runner == nullptr;
}

void WaitGraph::RemoveWait(ExecutorThread& thread) {
  Lock();
  thread.awaited_job_race_check.RecordAccess();
  thread.awaited_job = nullptr;
  Unlock();
}

}  // namespace takeaway
