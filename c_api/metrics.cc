// Statistics and the timeline, for queues and executors.
#include <cstring>

#include "c_api/arguments.h"
#include "c_api/handles.h"
#include "c_api/sized_struct.h"

// NOLINTNEXTLINE(google-build-using-namespace): this file defines its C names.
using namespace takeaway;

namespace {

constexpr size_t kDefaultEventCount = 65536;

Scheduler* GetScheduler(tq_executor_t* executor) {
  Executor* self = FromHandle(executor);
  return self != nullptr ? &self->scheduler() : nullptr;
}

tq_status_t StartTimeline(Scheduler* scheduler, size_t events) {
  if (scheduler == nullptr) return TQ_INVALID;
  if (events > TQ_MAX_TIMELINE_EVENTS) {
    return ReturnInvalid("events is {}; it must be 0 to {}", events,
                         TQ_MAX_TIMELINE_EVENTS);
  }
  return ReturnStatus(
      scheduler->trace().Start(events != 0 ? events : kDefaultEventCount)
          ? Status::kOk
          : Status::kNoMemory);
}

tq_status_t StopTimeline(Scheduler* scheduler) {
  if (scheduler == nullptr) return TQ_INVALID;
  scheduler->trace().Stop();
  return TQ_OK;
}

Status WriteTimeline(Scheduler* scheduler, const char* path) {
  if (scheduler == nullptr) return Status::kInvalid;
  if (path == nullptr) return RejectCall("path is null");
  if (!scheduler->trace().WasStarted())
    return RejectCall("the timeline was never started");
  const auto result =
      scheduler->trace().Write(path, scheduler->config().threads.options.name);
  if (result) return Status::kOk;
  return SetLastError(Status::kSystem, "could not {}: {}: {}",
                      result.error().action, std::strerror(result.error().code),
                      path);
}

}  // namespace

tq_status_t tq_queue_stats(const tq_queue_t* queue, uint32_t worker,
                           tq_stats_t* stats) {
  Scheduler* scheduler = FromHandle(queue);
  if (scheduler == nullptr ||
      (worker != TQ_ALL_WORKERS &&
       !CheckWorkerIndex(*scheduler, "worker", worker))) {
    return TQ_INVALID;
  }
  const QueueStats totals = scheduler->GetStats(worker);
  return ToCStatus(WriteSizedStruct("stats",
                                    {.queued = totals.queued,
                                     .run = totals.run,
                                     .dropped = totals.dropped,
                                     .refreshes = totals.refreshes,
                                     .steals = totals.steals,
                                     .rescues = totals.forced_steals,
                                     .sleeps = totals.parks,
                                     .idle_ns = totals.idle_ns,
                                     .peeks = totals.probes},
                                    stats));
}

tq_status_t tq_executor_stats(const tq_executor_t* executor,
                              tq_executor_stats_t* stats) {
  const Executor* self = FromHandle(executor);
  if (self == nullptr) return TQ_INVALID;
  const ExecutorStats totals = self->GetStats();
  return ToCStatus(WriteSizedStruct("stats",
                                    {.queued = totals.queued,
                                     .running = totals.running,
                                     .parked = totals.parked,
                                     .ended = totals.ended,
                                     .failed = totals.failed,
                                     .cancelled = totals.cancelled,
                                     .queued_ns = totals.queued_ns},
                                    stats));
}

tq_status_t tq_queue_timeline_start(tq_queue_t* queue, size_t events) {
  return StartTimeline(FromHandle(queue), events);
}

tq_status_t tq_queue_timeline_stop(tq_queue_t* queue) {
  return StopTimeline(FromHandle(queue));
}

tq_status_t tq_queue_timeline_write(tq_queue_t* queue, const char* path,
                                    tq_error_t* error) {
  return ReturnStatus(WriteTimeline(FromHandle(queue), path), error);
}

tq_status_t tq_executor_timeline_start(tq_executor_t* executor, size_t events) {
  return StartTimeline(GetScheduler(executor), events);
}

tq_status_t tq_executor_timeline_stop(tq_executor_t* executor) {
  return StopTimeline(GetScheduler(executor));
}

tq_status_t tq_executor_timeline_write(tq_executor_t* executor,
                                       const char* path, tq_error_t* error) {
  return ReturnStatus(WriteTimeline(GetScheduler(executor), path), error);
}
