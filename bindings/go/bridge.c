#include "bridge.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>

#include "_cgo_export.h"

static _Thread_local uintptr_t thread_owner;
static _Thread_local uintptr_t current_job;

// Where the current call into the library keeps its runner's handle, or null.
// It is null during each callback, because a coroutine cannot be resumed from a
// nested call.
static _Thread_local uintptr_t *shared_runner;

// Held while one of our threads first enters Go, so that none takes the record
// that was primed for another.
static pthread_mutex_t first_entry_mutex = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
  uintptr_t runner;
  uintptr_t *shared;
} callback_scope_t;

static callback_scope_t EnterCallback(void *queue) {
  callback_scope_t scope = {shared_runner ? *shared_runner : 0, shared_runner};
  shared_runner = NULL;
  if (scope.runner == 0) scope.runner = takeawayStartRunner((uintptr_t)queue);
  return scope;
}

static void LeaveCallback(callback_scope_t scope) {
  if (scope.shared != NULL) {
    *scope.shared = scope.runner;
  } else {
    takeawayStopRunner(scope.runner);
  }
  shared_runner = scope.shared;
}

// Ends a call that set shared_runner, and returns status.
static tq_status_t ReleaseSharedRunner(tq_status_t status) {
  const uintptr_t runner = *shared_runner;
  shared_runner = NULL;
  if (runner != 0) takeawayStopRunner(runner);
  return status;
}

static int Compare(const void *a, const void *b, void *user) {
  const callback_scope_t scope = EnterCallback(user);
  const int result = takeawayCompare(scope.runner, (void *)a, (void *)b);
  LeaveCallback(scope);
  return result;
}

static void Drop(void *task, void *user) {
  const callback_scope_t scope = EnterCallback(user);
  takeawayDrop(scope.runner, task);
  LeaveCallback(scope);
}

static void Wake(uint32_t worker, void *user) {
  takeawayWake((uintptr_t)user, worker);
}

// Returns when the primer has replied, or has stopped.
static void RequestPriming(int primer_fd) {
  char message = 0;
  while (send(primer_fd, &message, 1, MSG_NOSIGNAL) < 0 && errno == EINTR) {
  }
  while (recv(primer_fd, &message, 1, 0) < 0 && errno == EINTR) {
  }
}

static void StartThread(uint32_t index, void *user) {
  const takeaway_go_hook_context_t *const context = user;
  thread_owner = context->handle;
  pthread_mutex_lock(&first_entry_mutex);
  RequestPriming(context->primer_fd);
  takeawayLockThread();
  pthread_mutex_unlock(&first_entry_mutex);
  takeawayStartThread(thread_owner, index);
}

static void StopThread(uint32_t index, void *user) {
  (void)user;
  takeawayStopThread(thread_owner, index);
}

static void *LockThread(void *unused) {
  takeawayLockThread();
  return unused;
}

static tq_status_t RunJob(tq_job_t *job, void *user) {
  (void)job;
  const uintptr_t outer_job = current_job;
  current_job = (uintptr_t)user;
  const tq_status_t status = takeawayRunJob(current_job);
  current_job = outer_job;
  return status;
}

static tq_status_t ParkJob(tq_job_t *job, void *user) {
  (void)job;
  (void)user;
  return TQ_PENDING;
}

static void FinishJob(tq_status_t result, void *user) {
  (void)result;
  takeawayFinishJob((uintptr_t)user);
}

static takeaway_go_result_t AttachLastError(tq_status_t status) {
  char *const message =
      status == TQ_INVALID ? strdup(tq_get_last_error()) : NULL;
  return (takeaway_go_result_t){status, message};
}

takeaway_go_result_t takeaway_go_submit(tq_queue_t *queue, const void *tasks,
                                        size_t count) {
  return AttachLastError(tq_queue_submit(queue, tasks, count, 0));
}

takeaway_go_result_t takeaway_go_enqueue(tq_enqueuer_t *enqueuer,
                                         const void *tasks, size_t count) {
  return AttachLastError(tq_enqueuer_push(enqueuer, tasks, count, 0));
}

takeaway_go_result_t takeaway_go_poll_idle(tq_queue_t *queue) {
  return AttachLastError(tq_queue_wait_idle(queue, 0));
}

takeaway_go_result_t takeaway_go_create_worker(tq_queue_t *queue,
                                               uint32_t index,
                                               tq_worker_t **worker) {
  return AttachLastError(tq_worker_create(queue, index, worker));
}

takeaway_go_result_t takeaway_go_shut_down_executor(tq_executor_t *executor,
                                                    uint32_t mode) {
  return AttachLastError(tq_executor_shutdown(executor, mode));
}

takeaway_go_result_t takeaway_go_wait_for_job(tq_job_t *job, uint64_t timeout) {
  return AttachLastError(tq_job_wait(job, timeout));
}

tq_status_t takeaway_go_create_queue(tq_config_t config, uintptr_t handle,
                                     bool compares, bool drops,
                                     tq_queue_t **queue, tq_error_t *error) {
  config.struct_size = sizeof config;
  config.user = (void *)handle;
  config.compare = compares ? Compare : NULL;
  config.drop = drops ? Drop : NULL;
  config.wake = Wake;
  return tq_queue_create(&config, queue, error);
}

tq_status_t takeaway_go_take(tq_worker_t *worker, void *tasks, size_t max,
                             size_t *count) {
  uintptr_t runner = 0;
  shared_runner = &runner;
  return ReleaseSharedRunner(tq_worker_take(worker, tasks, max, count, 0));
}

tq_status_t takeaway_go_push(tq_worker_t *worker, const void *tasks,
                             size_t count) {
  uintptr_t runner = 0;
  shared_runner = &runner;
  return ReleaseSharedRunner(tq_worker_push_many(worker, tasks, count));
}

tq_status_t takeaway_go_join_queue(tq_queue_t *queue) {
  uintptr_t runner = 0;
  shared_runner = &runner;
  return ReleaseSharedRunner(tq_queue_join(queue, TQ_FOREVER));
}

tq_status_t takeaway_go_destroy_queue(tq_queue_t *queue) {
  uintptr_t runner = 0;
  shared_runner = &runner;
  return ReleaseSharedRunner(tq_queue_destroy(queue));
}

tq_status_t takeaway_go_create_executor(tq_executor_config_t config,
                                        takeaway_go_hook_context_t *context,
                                        tq_executor_t **executor,
                                        tq_error_t *error) {
  config.struct_size = sizeof config;
  config.user = context;
  config.on_start = StartThread;
  config.on_stop = StopThread;
  return tq_executor_create(&config, executor, error);
}

tq_status_t takeaway_go_spawn(tq_executor_t *executor, uintptr_t handle,
                              int64_t priority, tq_job_t **job) {
  const tq_job_spec_t spec = {.struct_size = sizeof spec,
                              .run = RunJob,
                              .done = FinishJob,
                              .user = (void *)handle,
                              .priority = priority};
  return tq_executor_spawn(executor, &spec, job);
}

tq_status_t takeaway_go_spawn_placeholder(tq_executor_t *executor,
                                          tq_job_t **job) {
  const tq_job_spec_t spec = {.struct_size = sizeof spec, .run = ParkJob};
  return tq_executor_spawn(executor, &spec, job);
}

void takeaway_go_prime_thread(void) {
  // If the system refuses this thread, it would refuse the runtime's too.
  pthread_t thread;
  if (pthread_create(&thread, NULL, LockThread, NULL) == 0) {
    pthread_join(thread, NULL);
  }
}

uintptr_t takeaway_go_get_thread_owner(void) { return thread_owner; }

uintptr_t takeaway_go_get_current_job(void) { return current_job; }
