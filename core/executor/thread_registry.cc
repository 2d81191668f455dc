#include "core/executor/thread_registry.h"

namespace takeaway {

void ThreadRegistry::RunThread(ExecutorThread::Role role, uint32_t worker_index,
                               absl::FunctionRef<void(ExecutorThread&)> body) {
  const CallbackScope scope = callbacks_.EnterScope();
  ExecutorThread thread(executor_, role, worker_index, stack_bytes_,
                        fence_kind_);
  {
    MutexLock lock(mutex_);
    threads_.PushBack(&thread);
  }
  callbacks_.CallHook(config_.on_start, worker_index);
  body(thread);
  callbacks_.CallHook(config_.on_stop, worker_index);
  wait_graph_.RemoveWait(thread);
  MutexLock lock(mutex_);
  threads_.Remove(&thread);
}

void ThreadRegistry::CancelRunningJobs() {
  MutexLock lock(mutex_);
  for (ExecutorThread* thread = threads_.front(); thread != nullptr;
       thread = thread->next) {
    thread->CancelRunningJobs();
  }
}

}  // namespace takeaway
