// What cgo cannot spell: callbacks, and an integer passed as a user pointer.
#ifndef TAKEAWAY_GO_BRIDGE_H_
#define TAKEAWAY_GO_BRIDGE_H_

#include <stdbool.h>
#include <stdlib.h>
#include <takeaway.h>

#if TQ_VERSION_MAJOR != 1
#error "This module binds version 1 of libtakeaway."
#endif

// A status and, for TQ_INVALID, a copy of tq_get_last_error that the caller
// frees (null if the copy fails). That message is thread-local, and a goroutine
// may change threads between two calls to C.
typedef struct takeaway_go_result {
  tq_status_t status;
  char *message;
} takeaway_go_result_t;

// The calls whose TQ_INVALID reaches the user. The first three have a timeout
// of 0.
takeaway_go_result_t takeaway_go_submit(tq_queue_t *queue, const void *tasks,
                                        size_t count);
takeaway_go_result_t takeaway_go_enqueue(tq_enqueuer_t *enqueuer,
                                         const void *tasks, size_t count);
takeaway_go_result_t takeaway_go_poll_idle(tq_queue_t *queue);
takeaway_go_result_t takeaway_go_create_worker(tq_queue_t *queue,
                                               uint32_t index,
                                               tq_worker_t **worker);
takeaway_go_result_t takeaway_go_shut_down_executor(tq_executor_t *executor,
                                                    uint32_t mode);
takeaway_go_result_t takeaway_go_wait_for_job(tq_job_t *job, uint64_t timeout);

// Each handle is a runtime/cgo.Handle, which the callbacks in callbacks.go get.
tq_status_t takeaway_go_create_queue(tq_config_t config, uintptr_t handle,
                                     bool compares, bool drops,
                                     tq_queue_t **queue, tq_error_t *error);

// tq_worker_take with a timeout of 0, tq_worker_push_many, tq_queue_join
// without a timeout, and tq_queue_destroy. The callbacks of one call share a
// runner (callback_runner.go).
tq_status_t takeaway_go_take(tq_worker_t *worker, void *tasks, size_t max,
                             size_t *count);
tq_status_t takeaway_go_push(tq_worker_t *worker, const void *tasks,
                             size_t count);
tq_status_t takeaway_go_join_queue(tq_queue_t *queue);
tq_status_t takeaway_go_destroy_queue(tq_queue_t *queue);

// The user pointer of an executor's hooks. It is in C memory, and outlives the
// executor's threads.
typedef struct takeaway_go_hook_context {
  uintptr_t handle;
  int primer_fd;
} takeaway_go_hook_context_t;

tq_status_t takeaway_go_create_executor(tq_executor_config_t config,
                                        takeaway_go_hook_context_t *context,
                                        tq_executor_t **executor,
                                        tq_error_t *error);
tq_status_t takeaway_go_spawn(tq_executor_t *executor, uintptr_t handle,
                              int64_t priority, tq_job_t **job);
// Spawns a job that stays parked until it is cancelled.
tq_status_t takeaway_go_spawn_placeholder(tq_executor_t *executor,
                                          tq_job_t **job);

// Runs a thread that enters Go, locks itself and ends (primer.go).
void takeaway_go_prime_thread(void);

// The handle of the executor that owns the calling thread, or 0.
uintptr_t takeaway_go_get_thread_owner(void);
// The handle of the innermost job that the calling thread is running, or 0.
uintptr_t takeaway_go_get_current_job(void);

#endif  // TAKEAWAY_GO_BRIDGE_H_
