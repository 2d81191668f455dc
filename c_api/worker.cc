// The tq_worker_ calls. Those made for each task end in a tail call, so the
// core sets their last error.
#include "c_api/arguments.h"
#include "c_api/handles.h"

// NOLINTNEXTLINE(google-build-using-namespace): this file defines its C names.
using namespace takeaway;

tq_status_t tq_worker_create(tq_queue_t* queue, uint32_t index,
                             tq_worker_t** worker) {
  if (worker == nullptr) return ReturnInvalid("worker is null");
  *worker = nullptr;
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr || !CheckWorkerIndex(*scheduler, "index", index))
    return TQ_INVALID;
  const auto attached = scheduler->AttachWorker(index);
  if (attached) *worker = (*attached)->handle();
  return ReturnStatus(attached.error_or(Status::kOk));
}

void tq_worker_destroy(tq_worker_t* worker) {
  if (Worker* self = FromHandle(worker)) self->Detach();
}

uint32_t tq_worker_index(const tq_worker_t* worker) {
  const Worker* self = FromHandle(worker);
  return self != nullptr ? self->index() : TQ_ANY_WORKER;
}

tq_queue_t* tq_worker_queue(const tq_worker_t* worker) {
  const Worker* self = FromHandle(worker);
  return self != nullptr ? self->queue_handle() : nullptr;
}

tq_status_t tq_worker_push(tq_worker_t* worker, const void* task) {
  Worker* self = FromHandle(worker);
  if (self == nullptr) return TQ_INVALID;
  if (task == nullptr) return ReturnInvalid("task is null");
  return ToCStatus(self->Push(static_cast<const char*>(task)));
}

tq_status_t tq_worker_push_many(tq_worker_t* worker, const void* tasks,
                                size_t count) {
  Worker* self = FromHandle(worker);
  if (self == nullptr) return TQ_INVALID;
  if (!AreTasksValid(tasks, count, self->task_size())) {
    return RejectTasks(tasks, "count", count, self->task_size());
  }
  if (count == 0) return TQ_OK;
  return ToCStatus(self->PushMany(static_cast<const char*>(tasks), count));
}

tq_status_t tq_worker_next(tq_worker_t* worker, void* task) {
  Worker* self = FromHandle(worker);
  if (self == nullptr) return TQ_INVALID;
  if (task == nullptr) return ReturnInvalid("task is null");
  return ToCStatus(self->Next(static_cast<char*>(task)));
}

tq_status_t tq_worker_take(tq_worker_t* worker, void* tasks, size_t max,
                           size_t* count, uint64_t timeout) {
  if (count == nullptr) return ReturnInvalid("count is null");
  *count = 0;
  Worker* self = FromHandle(worker);
  if (self == nullptr) return TQ_INVALID;
  if (max == 0) return ReturnInvalid("max is 0; it must be at least 1");
  if (!AreTasksValid(tasks, max, self->task_size())) {
    return RejectTasks(tasks, "max", max, self->task_size());
  }
  return ToCStatus(
      self->Take(static_cast<char*>(tasks), max, *count, ToTimeout(timeout)));
}

void tq_worker_pause(tq_worker_t* worker) {
  if (Worker* self = FromHandle(worker)) self->Pause();
}

tq_status_t tq_worker_run(tq_worker_t* worker) {
  Worker* self = FromHandle(worker);
  if (self == nullptr) return TQ_INVALID;
  return ReturnStatus(
      Scheduler::FromHandle(self->queue_handle())->RunWorker(*self));
}
