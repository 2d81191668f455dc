// The tq_queue_ and tq_enqueuer_ calls.
#include <utility>

#include "c_api/arguments.h"
#include "c_api/config.h"
#include "c_api/handles.h"

// NOLINTNEXTLINE(google-build-using-namespace): this file defines its C names.
using namespace takeaway;

namespace {

[[gnu::noinline]] tq_status_t SubmitTasks(Submitter& submitter,
                                          const void* tasks, size_t count,
                                          uint64_t timeout,
                                          Submitter::Enqueuer* enqueuer) {
  const size_t task_size = submitter.task_size();
  if (!AreTasksValid(tasks, count, task_size))
    return RejectTasks(tasks, "count", count, task_size);
  return ReturnStatus(submitter.Submit(
      enqueuer, {static_cast<const char*>(tasks), count * task_size},
      ToTimeout(timeout)));
}

}  // namespace

tq_status_t tq_queue_create(const tq_config_t* config, tq_queue_t** queue,
                            tq_error_t* error) {
  if (queue == nullptr) return ReturnStatus(RejectCall("queue is null"), error);
  auto scheduler = TranslateConfig(config).and_then(Scheduler::Create);
  *queue = scheduler ? scheduler->release()->handle() : nullptr;
  return ReturnStatus(scheduler.error_or(Status::kOk), error);
}

tq_status_t tq_queue_destroy(tq_queue_t* queue) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr || !scheduler->CheckCanDestroy()) return TQ_INVALID;
  delete scheduler;
  return TQ_OK;
}

uint32_t tq_queue_workers(const tq_queue_t* queue) {
  const Scheduler* scheduler = FromHandle(queue);
  return scheduler != nullptr ? scheduler->config().worker_count : 0;
}

tq_status_t tq_queue_submit(tq_queue_t* queue, const void* tasks, size_t count,
                            uint64_t timeout) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr) return TQ_INVALID;
  Submitter& submitter = scheduler->submitter();
  if (count == 1 && tasks != nullptr &&
      submitter.TrySubmit(static_cast<const char*>(tasks))) [[likely]] {
    return TQ_OK;
  }
  return SubmitTasks(submitter, tasks, count, timeout, nullptr);
}

tq_status_t tq_queue_run(tq_queue_t* queue) {
  Scheduler* scheduler = FromHandle(queue);
  return scheduler != nullptr ? ReturnStatus(scheduler->Run()) : TQ_INVALID;
}

tq_status_t tq_queue_start(tq_queue_t* queue) {
  Scheduler* scheduler = FromHandle(queue);
  return scheduler != nullptr ? ReturnStatus(scheduler->Start()) : TQ_INVALID;
}

tq_status_t tq_queue_wait_idle(tq_queue_t* queue, uint64_t timeout) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr) return TQ_INVALID;
  return ReturnStatus(scheduler->WaitIdle(ToTimeout(timeout)));
}

tq_status_t tq_queue_cancel(tq_queue_t* queue, tq_status_t reason) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr) return TQ_INVALID;
  if (reason == TQ_OK)
    return ReturnInvalid("reason is TQ_OK (0); it must be any other value");
  return ReturnStatus(scheduler->Cancel(static_cast<Status>(reason)));
}

tq_status_t tq_queue_set_cutoff(tq_queue_t* queue, const void* key) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr) return TQ_INVALID;
  if (key == nullptr) return ReturnInvalid("key is null");
  return ReturnStatus(scheduler->SetCutoff(static_cast<const char*>(key)));
}

tq_status_t tq_queue_shutdown(tq_queue_t* queue, uint32_t mode) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr) return TQ_INVALID;
  const std::optional<Phase> phase = CheckShutdownMode(mode);
  if (!phase) return TQ_INVALID;
  scheduler->Shutdown(*phase);
  return TQ_OK;
}

tq_status_t tq_queue_join(tq_queue_t* queue, uint64_t timeout) {
  Scheduler* scheduler = FromHandle(queue);
  return scheduler != nullptr
             ? ReturnStatus(scheduler->Join(ToTimeout(timeout)))
             : TQ_INVALID;
}

tq_status_t tq_enqueuer_create(tq_queue_t* queue, uint32_t worker,
                               tq_enqueuer_t** enqueuer) {
  if (enqueuer == nullptr) return ReturnInvalid("enqueuer is null");
  *enqueuer = nullptr;
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr ||
      (worker != TQ_ANY_WORKER &&
       !CheckWorkerIndex(*scheduler, "worker", worker))) {
    return TQ_INVALID;
  }
  const auto created = scheduler->submitter().CreateEnqueuer(worker);
  *enqueuer = reinterpret_cast<tq_enqueuer_t*>(created.value_or(nullptr));
  return ReturnStatus(created.error_or(Status::kOk));
}

tq_status_t tq_enqueuer_push(tq_enqueuer_t* enqueuer, const void* tasks,
                             size_t count, uint64_t timeout) {
  Submitter::Enqueuer* self = FromHandle(enqueuer);
  if (self == nullptr) return TQ_INVALID;
  if (count == 1 && tasks != nullptr &&
      self->submitter.TrySubmit(*self, static_cast<const char*>(tasks)))
      [[likely]] {
    return TQ_OK;
  }
  return SubmitTasks(self->submitter, tasks, count, timeout, self);
}

void tq_enqueuer_destroy(tq_enqueuer_t* enqueuer) {
  if (Submitter::Enqueuer* self = FromHandle(enqueuer))
    self->submitter.DestroyEnqueuer(*self);
}
