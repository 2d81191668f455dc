#include "core/scheduler/thread_pool.h"

#include <utility>

namespace takeaway {

// Each new thread configures itself, reports the result and waits for the
// launch. On a busy machine a thread takes milliseconds to run, so all are
// started before any report is awaited.
std::expected<void, SystemError> ThreadPool::Start(uint32_t first_index,
                                                   ThreadBody body) {
  body_ = std::move(body);
  const auto count = static_cast<uint32_t>(threads_.size()) - first_index;
  ResetLaunch(count);
  std::expected<void, SystemError> result;
  for (uint32_t index = first_index; index < threads_.size() && result;
       ++index) {
    Thread& thread = threads_[index] = {this, index};
    result =
        StartThread(
            config_.options,
            [](void* argument) -> void* {
              const auto* self = static_cast<Thread*>(argument);
              self->pool->RunThread(self->index);
              return nullptr;
            },
            &thread)
            .transform([&](ThreadHandle handle) { thread.handle = handle; });
  }
  if (result) result = WaitForReports();
  DecideLaunch(result && termination_.TryAddThreads(count) ? Launch::kApproved
                                                           : Launch::kAborted);
  if (!result) Join();
  return result;
}

void ThreadPool::Join() {
  for (Thread& thread : threads_) {
    if (const auto handle = std::exchange(thread.handle, {}))
      JoinThread(*handle);
  }
}

void ThreadPool::RunThread(uint32_t index) {
  if (!ReportAndWaitForLaunch(ConfigureCurrentThread(config_.options, index)))
    return;
  callbacks_.CallHook(config_.on_start, index);
  body_(index);
  callbacks_.CallHook(config_.on_stop, index);
  termination_.RemoveThread();
}

void ThreadPool::ResetLaunch(uint32_t thread_count) {
  MutexLock lock(mutex_);
  launch_ = Launch::kUndecided;
  unreported_count_ = thread_count;
  setup_result_ = {};
}

std::expected<void, SystemError> ThreadPool::WaitForReports() {
  MutexLock lock(mutex_);
  while (unreported_count_ != 0) all_reported_.Wait(mutex_);
  return setup_result_;
}

bool ThreadPool::ReportAndWaitForLaunch(
    std::expected<void, SystemError> result) {
  MutexLock lock(mutex_);
  if (!result) setup_result_ = result;
  if (--unreported_count_ == 0) all_reported_.NotifyAll();
  while (launch_ == Launch::kUndecided) launch_decided_.Wait(mutex_);
  return launch_ == Launch::kApproved;
}

void ThreadPool::DecideLaunch(Launch launch) {
  MutexLock lock(mutex_);
  launch_ = launch;
  launch_decided_.NotifyAll();
}

}  // namespace takeaway
