#include "tests/model/executor_fixture.h"

namespace takeaway::model {

Executor& GetPlaceholderExecutor() {
  alignas(Executor) static std::byte storage[sizeof(Executor)];
  return *reinterpret_cast<Executor*>(storage);
}

ExecutorFixture::ExecutorFixture(const ExecutorOptions& options) {
  ExecutorConfig config;
  config.worker_count = options.worker_count;
  config.max_spare_thread_count = options.max_spare_thread_count;
  config.capacity = options.capacity;
  config.threads.options.stack_bytes = options.has_stack ? SIZE_MAX : 0;
  config.wait_graph = &wait_graph_;
  executor_ = RequireValue(Executor::Create(std::move(config)));
}

void ExecutorFixture::ShutDownAndJoin(Phase phase) {
  executor_->Shutdown(phase);
  RequireOk(executor_->Join(kNoTimeout));
  const ExecutorStats stats = executor_->GetStats();
  Require(stats.running == 0 && stats.parked == 0,
          "no job is running or parked after the join");
}

TrackedJob::~TrackedJob() {
  Require(end_count_ == (handle_ != nullptr ? 1 : 0),
          "an accepted job ends once, and no other");
  if (handle_ != nullptr) job().Release();
}

Status TrackedJob::Spawn(Executor& executor, int64_t priority,
                         CompletionQueue* completions) {
  payload_.RecordAccess();
  return executor.Spawn({priority, RunBody, RecordEnd, this, completions},
                        &handle_);
}

Status TrackedJob::Wait(Duration timeout) {
  const Status result = Executor::Wait(job(), timeout);
  if (result == Status::kTimedOut || result == Status::kInvalid) return result;
  payload_.RecordAccess();
  Require(has_ended(), "done returns before a wait reports the end");
  return result;
}

int32_t TrackedJob::RunBody(tq_job* handle, void* user) {
  TrackedJob& self = *static_cast<TrackedJob*>(user);
  self.payload_.RecordAccess();
  Require(!self.has_ended(), "no run follows the end");
  ++self.run_count_;
  const Status status = self.body_(*Job::FromHandle(handle));
  self.payload_.RecordAccess();
  return std::to_underlying(status);
}

void TrackedJob::RecordEnd(int32_t /*result*/, void* user) {
  TrackedJob& self = *static_cast<TrackedJob*>(user);
  self.payload_.RecordAccess();
  ++self.end_count_;
}

}  // namespace takeaway::model
