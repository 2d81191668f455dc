// The tq_executor_ and tq_job_ calls.
#include <memory>
#include <utility>

#include "c_api/arguments.h"
#include "c_api/config.h"
#include "c_api/handles.h"
#include "c_api/sized_struct.h"

// NOLINTNEXTLINE(google-build-using-namespace): this file defines its C names.
using namespace takeaway;

namespace {

// Returns null, having set the last error, unless the calling thread is inside
// the job's `run`.
Job* CheckRunningJob(const tq_job_t* handle) {
  Job* job = FromHandle(handle);
  if (job == nullptr || Executor::IsInsideRun(*job)) return job;
  RejectCall(
      "job is not running on the calling thread; call this inside its run "
      "callback");
  return nullptr;
}

}  // namespace

tq_status_t tq_executor_create(const tq_executor_config_t* config,
                               tq_executor_t** executor, tq_error_t* error) {
  if (executor == nullptr)
    return ReturnStatus(RejectCall("executor is null"), error);
  auto created = TranslateConfig(config).and_then(Executor::Create);
  *executor =
      reinterpret_cast<tq_executor_t*>(created ? created->release() : nullptr);
  return ReturnStatus(created.error_or(Status::kOk), error);
}

uint32_t tq_executor_threads(const tq_executor_t* executor) {
  Executor* self = FromHandle(executor);
  return self != nullptr ? self->scheduler().config().worker_count : 0;
}

tq_status_t tq_executor_spawn(tq_executor_t* executor,
                              const tq_job_spec_t* spec, tq_job_t** job) {
  if (job != nullptr) *job = nullptr;
  Executor* self = FromHandle(executor);
  if (self == nullptr) return TQ_INVALID;
  // Copying a spec that the caller has just written stalls on those stores, so
  // one of this version's size is read in place.
  tq_job_spec_t copy;
  if (spec == nullptr || ReadStructSize(spec) != sizeof(copy)) [[unlikely]] {
    if (ReadSizedStruct("spec", spec, copy) != Status::kOk) return TQ_INVALID;
    spec = &copy;
  }
  if (spec->run == nullptr) return ReturnInvalid("spec.run is null");
  CompletionQueue* completions = nullptr;
  if (spec->completions != nullptr) {
    completions = FromHandle(spec->completions);
    if (completions == nullptr) return TQ_INVALID;
  }
  return ReturnStatus(self->Spawn(
      {spec->priority, spec->run, spec->done, spec->user, completions}, job));
}

tq_status_t tq_executor_shutdown(tq_executor_t* executor, uint32_t mode) {
  Executor* self = FromHandle(executor);
  if (self == nullptr) return TQ_INVALID;
  const std::optional<Phase> phase = CheckShutdownMode(mode);
  if (!phase) return TQ_INVALID;
  self->Shutdown(*phase);
  return TQ_OK;
}

tq_status_t tq_executor_join(tq_executor_t* executor, uint64_t timeout) {
  Executor* self = FromHandle(executor);
  return self != nullptr ? ReturnStatus(self->Join(ToTimeout(timeout)))
                         : TQ_INVALID;
}

tq_status_t tq_executor_destroy(tq_executor_t* executor) {
  Executor* self = FromHandle(executor);
  if (self == nullptr || !self->scheduler().CheckCanDestroy())
    return TQ_INVALID;
  delete self;
  return TQ_OK;
}

tq_status_t tq_job_wait(tq_job_t* job, uint64_t timeout) {
  Job* self = FromHandle(job);
  return self != nullptr
             ? ReturnStatus(Executor::Wait(*self, ToTimeout(timeout)))
             : TQ_INVALID;
}

void tq_job_cancel(tq_job_t* job) {
  if (Job* self = FromHandle(job)) Executor::Cancel(*self);
}

int tq_job_cancel_requested(const tq_job_t* job) {
  Job* self = FromHandle(job);
  return self != nullptr && self->state().is_cancelled ? 1 : 0;
}

void tq_job_wake(tq_job_t* job) {
  if (Job* self = FromHandle(job)) Executor::Wake(*self);
}

void tq_job_retain(tq_job_t* job) {
  if (Job* self = FromHandle(job)) self->Retain();
}

void tq_job_release(tq_job_t* job) {
  if (Job* self = FromHandle(job)) self->Release();
}

tq_executor_t* tq_job_executor(const tq_job_t* job) {
  const Job* self = CheckRunningJob(job);
  return self != nullptr ? reinterpret_cast<tq_executor_t*>(&GetExecutor(*self))
                         : nullptr;
}

tq_status_t tq_job_fail(tq_job_t* job, const char* message) {
  Job* self = CheckRunningJob(job);
  if (self == nullptr) return TQ_INVALID;
  self->SetMessage(message != nullptr ? message : "");
  return TQ_FAILED;
}

const char* tq_job_message(const tq_job_t* job) {
  const Job* self = FromHandle(job);
  return self != nullptr ? self->GetMessage() : "";
}
