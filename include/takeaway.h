/* libtakeaway: a batched work-stealing queue with priorities, and a dedicated
 * executor for heavy jobs. This header is the whole interface, in C99.
 *
 * Conventions
 * 1. A task is task_size plain bytes, copied in and out and moved with memcpy.
 *    Larger tasks go by pointer. The caller's buffers need no alignment.
 * 2. A call that does not return TQ_OK took nothing: the tasks stay the
 *    caller's.
 * 3. A struct with struct_size can grow. Zero means the default, missing bytes
 *    read as zero, and unknown non-zero bytes or flags are TQ_INVALID. No
 *    struct has implicit padding. Configs and strings are copied.
 * 4. Timeouts are nanoseconds: 0 does not wait, TQ_FOREVER has no limit.
 * 5. A task pointer given to a callback is aligned to the largest power of two
 *    that divides task_size, up to 16. It stays valid and unmoved until the
 *    callback returns, across pushes too.
 * 6. Callbacks return normally. A C++ exception from one counts as TQ_FAILED,
 *    and the other tasks still run.
 * 7. A push happens before its task runs, and a task's end happens before run,
 *    wait_idle or join reports it.
 * 8. A call that would wait for its own callback (run, wait_idle, join,
 *    destroy) is TQ_INVALID. Destroy overlaps no other call, except the tail of
 *    a submit, wake or shutdown whose effect the caller has already seen.
 * 9. A null handle is TQ_INVALID, or does nothing where no status is returned.
 *    So is, in a forked child, every handle that the parent made.
 * 10. Library threads get the CPU affinity, scheduling policy, nice value and
 *    signal mask that the creator of their queue or executor had at creation,
 *    whichever thread starts them. They also block asynchronous signals,
 *    unless TQ_KEEP_SIGNALS is set. */
#ifndef TAKEAWAY_H_
#define TAKEAWAY_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls made once per task skip the procedure linkage table. */
#ifdef __has_attribute
#if __has_attribute(noplt)
#define TQ_HOT __attribute__((noplt))
#endif
#endif
#ifndef TQ_HOT
#define TQ_HOT
#endif

#define TQ_VERSION_MAJOR 1
#define TQ_VERSION_MINOR 0
#define TQ_VERSION_PATCH 0
#define TQ_VERSION \
  (TQ_VERSION_MAJOR << 16 | TQ_VERSION_MINOR << 8 | TQ_VERSION_PATCH)

/* Limits. Anything past one is TQ_INVALID. */
#define TQ_MAX_TASK_SIZE 256
#define TQ_MAX_WORKERS 4096
#define TQ_MAX_THREADS 65536 /* of an executor, spare threads included */
#define TQ_MAX_BATCH_SIZE 65536
#define TQ_MAX_STRUCT_SIZE 4096
#define TQ_MAX_STACK_SIZE (UINT64_C(1) << 36)
#define TQ_MAX_CALL_BYTES (UINT64_C(1) << 36) /* count * task_size */
#define TQ_MAX_TIMELINE_EVENTS (1 << 24)      /* for each worker */

typedef int32_t tq_status_t;
enum {
  TQ_OK = 0,
  TQ_PENDING = 1, /* not yet */
  TQ_CLOSED = 2,  /* shut down, or a one-shot queue has run dry */
  TQ_FULL = 3,    /* no room within the timeout */
  TQ_TIMED_OUT = 4,
  TQ_CANCELLED = 5,
  TQ_FAILED = 6,  /* a callback failed or threw */
  TQ_INVALID = 7, /* a bad argument, or a call that is not allowed here */
  TQ_NO_MEMORY = 8,
  TQ_SYSTEM = 9 /* the OS refused a thread, a descriptor or a write */
};
#define TQ_FOREVER UINT64_MAX

/* Optional out-parameter: names the field at fault, its value and what is
 * allowed. Empty after TQ_OK. */
typedef struct tq_error {
  char message[256];
} tq_error_t;

const char *tq_status_string(tq_status_t status); /* never null */
uint32_t tq_version(void); /* TQ_VERSION of the loaded library */
/* Why the calling thread's most recent failed call failed: the parameter, its
 * value and what is allowed, or the message of a callback's exception. Never
 * null. Valid until that thread's next call. */
const char *tq_get_last_error(void);

/* ---- Queue ---- */

typedef struct tq_queue tq_queue_t;
typedef struct tq_worker tq_worker_t;
typedef struct tq_enqueuer tq_enqueuer_t;

enum {
  TQ_KEY_NONE = 0,
  TQ_KEY_U32 = 1,
  TQ_KEY_U64 = 2,
  TQ_KEY_I32 = 3,
  TQ_KEY_I64 = 4,
  TQ_KEY_F32 = 5,
  TQ_KEY_F64 = 6
};
enum {
  /* Close once every worker has been created and is waiting, paused or
   * destroyed, no task is left and no enqueuer lives. Seed the queue before
   * starting it. */
  TQ_ONESHOT = 1,
  TQ_LOWEST_FIRST = 2, /* reverses a key or compare */
  TQ_FIFO = 4,         /* without priorities: oldest first */
  /* Each span holds one group; tasks regroup only within a batch. */
  TQ_GROUPED = 8,
  TQ_KEEP_SIGNALS = 16 /* library threads keep the creator's signal mask */
};
enum { TQ_DRAIN = 0, TQ_DISCARD = 1 };

typedef struct tq_config {
  size_t struct_size;
  size_t task_size; /* 1 to TQ_MAX_TASK_SIZE */
  /* Submit waits while about this many are queued; pushes count but never
   * wait. 0: no bound. */
  size_t capacity;
  uint32_t workers; /* 0: the CPUs that affinity and the cgroup quota allow */
  /* The most tasks in a batch, which also holds 16 KiB at most. 0: adapts to
   * how long tasks take. */
  uint32_t batch_size;
  uint32_t flags;
  /* Priority is a number inside the task, or compare, or neither. The greatest
   * runs first, NaN last, ties in any order. It must not change while queued.
   */
  uint32_t key_type;
  uint32_t key_offset;
  uint32_t group_offset; /* TQ_GROUPED: a uint32_t inside the task */
  /* Positive if a is greater. Sees only queued tasks, runs on several threads
   * at once, and must not call the library. */
  int (*compare)(const void *a, const void *b, void *user);
  /* run and start need exactly one of these two. */
  void (*execute)(tq_worker_t *worker, void *task, void *user);
  void (*execute_batch)(tq_worker_t *worker, void *tasks, size_t count,
                        void *user);
  /* An accepted task that will never run. Called on workers or in join or
   * destroy, perhaps concurrently, with no lock held, never inside shutdown. */
  void (*drop)(void *task, void *user);
  /* After take returned TQ_PENDING: ask again. On any thread, perhaps
   * spuriously or before take returns, never after tq_queue_destroy. Must not
   * call the library. */
  void (*wake)(uint32_t worker, void *user);
  void *user;
  /* Library threads are "NAME-INDEX", the name cut to fit 15 bytes. Null:
   * "takeaway". */
  const char *name;
  size_t stack_size; /* rounded up to what the system needs */
  /* On each library thread, before its first task and after its last. */
  void (*on_start)(uint32_t index, void *user);
  void (*on_stop)(uint32_t index, void *user);
} tq_config_t;

tq_status_t tq_queue_create(const tq_config_t *config, tq_queue_t **queue,
                            tq_error_t *error);
/* Discards what is left, joins, and frees workers and enqueuers not yet
 * destroyed. */
tq_status_t tq_queue_destroy(tq_queue_t *queue);
uint32_t tq_queue_workers(const tq_queue_t *queue);

/* From any thread; all or nothing. count > capacity is TQ_INVALID. From this
 * queue's own callbacks the timeout is 0. */
TQ_HOT tq_status_t tq_queue_submit(tq_queue_t *queue, const void *tasks,
                                   size_t count, uint64_t timeout);

/* A queue is driven in one of three ways, and mixing them is TQ_INVALID: run,
 * start, or workers that the caller creates.
 *
 * run: the caller is worker 0 and library threads are the rest, until no task
 * is queued or running. Without TQ_ONESHOT, submit more and run again: the
 * threads are kept, and take no task between runs. Returns TQ_OK only if all
 * went well: else cancel's reason, TQ_FAILED if a callback threw, TQ_NO_MEMORY
 * if a push failed, TQ_CANCELLED after TQ_DISCARD, or TQ_CLOSED if the queue
 * was closed before the call. */
tq_status_t tq_queue_run(tq_queue_t *queue);
/* start: every worker on a library thread; returns at once. */
tq_status_t tq_queue_start(tq_queue_t *queue);
/* Waits until no task is queued or running, and reports as run does, to every
 * thread that is waiting. It is TQ_CLOSED once run, wait_idle or join has
 * reported that the queue closed. */
tq_status_t tq_queue_wait_idle(tq_queue_t *queue, uint64_t timeout);

/* From any thread or execute. Both last until run or wait_idle next reports,
 * and the queue stays open. cancel sends every task, queued or pushed later, to
 * drop; the reason is any value but TQ_OK, and the first wins. set_cutoff does
 * so for tasks no better than *key, a value of key_type, and only ever
 * tightens: the bound of A* or of branch and bound. */
tq_status_t tq_queue_cancel(tq_queue_t *queue, tq_status_t reason);
tq_status_t tq_queue_set_cutoff(tq_queue_t *queue, const void *key);

/* Only marks the queue and wakes waiters; from any thread or callback. TQ_DRAIN
 * refuses submits and runs the rest with their descendants. TQ_DISCARD refuses
 * pushes too, hands the rest to drop, and overrides TQ_DRAIN. */
tq_status_t tq_queue_shutdown(tq_queue_t *queue, uint32_t mode);
/* Waits until the queue has closed and no task, drop or hook is running or will
 * run. TQ_OK, TQ_TIMED_OUT, or a TQ_FAILED or TQ_NO_MEMORY that neither run nor
 * wait_idle has reported. */
tq_status_t tq_queue_join(tq_queue_t *queue, uint64_t timeout);

/* ---- Workers: used by one thread at a time, and tied to none ---- */

tq_status_t tq_worker_create(tq_queue_t *queue, uint32_t index,
                             tq_worker_t **worker);
/* Its tasks go to the others; the index is free again. */
void tq_worker_destroy(tq_worker_t *worker);
uint32_t tq_worker_index(const tq_worker_t *worker);
tq_queue_t *tq_worker_queue(const tq_worker_t *worker);

TQ_HOT tq_status_t tq_worker_push(tq_worker_t *worker, const void *task);
TQ_HOT tq_status_t tq_worker_push_many(tq_worker_t *worker, const void *tasks,
                                       size_t count);

/* Asking for a task also says that the previous ones are finished. Inside
 * execute, the worker only pushes: next, take and run are TQ_INVALID, and pause
 * and destroy do nothing.
 *
 * next waits for a task: TQ_OK or TQ_CLOSED. */
TQ_HOT tq_status_t tq_worker_next(tq_worker_t *worker, void *task);
/* 1 to max tasks, best first; never waits to fill. With no task it returns
 * TQ_TIMED_OUT, or for timeout 0 TQ_PENDING, which arms wake: the async form.
 */
TQ_HOT tq_status_t tq_worker_take(tq_worker_t *worker, void *tasks, size_t max,
                                  size_t *count, uint64_t timeout);
/* Stops asking until the next take: finishes the previous tasks, passes on an
 * unused wake-up and leaves its tasks to the others. */
void tq_worker_pause(tq_worker_t *worker);
/* Takes and executes until closed, then TQ_OK, or TQ_FAILED or TQ_NO_MEMORY as
 * for join. */
tq_status_t tq_worker_run(tq_worker_t *worker);

/* An outside producer's own fast lane, for one thread at a time. A task is
 * visible when its push returns. The worker is a preference only. While an
 * enqueuer lives, a one-shot queue stays open. */
#define TQ_ANY_WORKER UINT32_MAX
tq_status_t tq_enqueuer_create(tq_queue_t *queue, uint32_t worker,
                               tq_enqueuer_t **enqueuer);
TQ_HOT tq_status_t tq_enqueuer_push(tq_enqueuer_t *enqueuer, const void *tasks,
                                    size_t count, uint64_t timeout);
void tq_enqueuer_destroy(tq_enqueuer_t *enqueuer);

/* ---- Statistics and the timeline: from any thread, at any time ---- */

/* A busy worker's figures lag by one batch at most. They are exact once it is
 * waiting or paused, until the next push. All but queued count from the queue's
 * creation. */
typedef struct tq_stats {
  size_t struct_size; /* set by the caller; unknown bytes are zeroed */
  uint64_t queued;    /* now; the total includes tasks no worker holds yet */
  uint64_t run;       /* handed out */
  uint64_t dropped;
  uint64_t refreshes;
  uint64_t steals;  /* offers taken from other workers */
  uint64_t rescues; /* times it reached behind a busy worker */
  uint64_t sleeps;
  uint64_t idle_ns; /* asking for a task and finding none */
  uint64_t peeks;   /* looks at another worker's offer, taken or not */
} tq_stats_t;
#define TQ_ALL_WORKERS UINT32_MAX
tq_status_t tq_queue_stats(const tq_queue_t *queue, uint32_t worker,
                           tq_stats_t *stats);

/* start forgets any earlier recording and keeps each worker's latest batches,
 * steals, rescues and sleeps: events of them (0: 65,536), 24 bytes each. write
 * saves them as Chrome trace JSON, before or after stop; TQ_INVALID if start
 * was never called, TQ_SYSTEM if the file could not be written. */
tq_status_t tq_queue_timeline_start(tq_queue_t *queue, size_t events);
tq_status_t tq_queue_timeline_stop(tq_queue_t *queue);
tq_status_t tq_queue_timeline_write(tq_queue_t *queue, const char *path,
                                    tq_error_t *error);

/* ---- Dedicated executor ----
 *
 * Spawn, wake, cancel, retain, release, stats, dispatch and a TQ_DRAIN shutdown
 * never wait for an executor thread, although the kernel and libc may, inside
 * mmap or pthread_create. A TQ_DISCARD shutdown, join and destroy may wait.
 *
 * A spare thread replaces one that is blocked in tq_job_wait, or ends cancelled
 * jobs while every thread is busy. It has the executor's name, priority, stack
 * size and hooks, and exits when it is idle. */

typedef struct tq_executor tq_executor_t;
typedef struct tq_job tq_job_t;
typedef struct tq_completions tq_completions_t;

/* Threads keep the creator's nice value and scheduling policy. Without it they
 * leave a real-time policy. */
enum { TQ_KEEP_NICE = 32 };
typedef struct tq_executor_config {
  size_t struct_size;
  /* Jobs neither started nor cancelled; beyond it spawn is TQ_FULL, except from
   * the executor's own jobs. 0: no bound. */
  size_t capacity;
  uint32_t threads; /* 0: as for workers */
  uint32_t flags;   /* TQ_KEEP_NICE, TQ_KEEP_SIGNALS */
  uint32_t nice;    /* added to the creator's, up to 19; 0: 10 */
  uint32_t reserved;
  void *user;
  const char *name; /* null: "executor" */
  size_t stack_size;
  /* On each thread. A spare thread gets the index of the thread that it
   * replaces, or 0 if it ends cancelled jobs, so an index is not unique. */
  void (*on_start)(uint32_t index, void *user);
  void (*on_stop)(uint32_t index, void *user);
  /* Bounds threads plus spare threads: from threads, for no spare thread, to
   * TQ_MAX_THREADS. 0: threads + 256. */
  size_t max_threads;
} tq_executor_config_t;

typedef struct tq_job_spec {
  size_t struct_size;
  /* Returns TQ_OK, TQ_FAILED or TQ_CANCELLED; or TQ_PENDING, to park until
   * tq_job_wake. Any other value is TQ_FAILED. Never overlaps itself. Results
   * travel through user. */
  tq_status_t (*run)(tq_job_t *job, void *user);
  /* Optional. Once for every accepted job, after its last run: on an executor
   * thread before wait reports, or else in tq_completions_dispatch. Never
   * inside spawn, cancel or wake. */
  void (*done)(tq_status_t result, void *user);
  void *user;
  tq_completions_t *completions;
  int64_t priority; /* greatest first, then oldest: exact with one thread */
} tq_job_spec_t;

tq_status_t tq_executor_create(const tq_executor_config_t *config,
                               tq_executor_t **executor, tq_error_t *error);
uint32_t tq_executor_threads(const tq_executor_t *executor);
/* Never waits. job may be NULL; else *job is set before the job can run, and
 * holds one reference. After shutdown it is TQ_CLOSED, except that the
 * executor's own jobs may spawn children during TQ_DRAIN. */
TQ_HOT tq_status_t tq_executor_spawn(tq_executor_t *executor,
                                     const tq_job_spec_t *spec, tq_job_t **job);
/* TQ_DRAIN finishes every job, parked ones and their children too. TQ_DISCARD
 * cancels every job. */
tq_status_t tq_executor_shutdown(tq_executor_t *executor, uint32_t mode);
tq_status_t tq_executor_join(tq_executor_t *executor, uint64_t timeout);
/* Discards and joins. */
tq_status_t tq_executor_destroy(tq_executor_t *executor);

/* Exact while no job is changing state. */
typedef struct tq_executor_stats {
  size_t struct_size; /* set by the caller; unknown bytes are zeroed */
  uint64_t queued;    /* now, woken jobs included */
  uint64_t running;   /* now */
  uint64_t parked;    /* now */
  uint64_t ended;     /* ever, with any result */
  uint64_t failed;    /* those of the ended with TQ_FAILED */
  uint64_t cancelled; /* those of the ended with TQ_CANCELLED */
  uint64_t queued_ns; /* the sum of waits from a spawn or wake to its run */
} tq_executor_stats_t;
tq_status_t tq_executor_stats(const tq_executor_t *executor,
                              tq_executor_stats_t *stats);

/* As for a queue. */
tq_status_t tq_executor_timeline_start(tq_executor_t *executor, size_t events);
tq_status_t tq_executor_timeline_stop(tq_executor_t *executor);
tq_status_t tq_executor_timeline_write(tq_executor_t *executor,
                                       const char *path, tq_error_t *error);

/* A job handle outlives its executor, until its last release. The handle given
 * to run is borrowed: retain it to keep it.
 *
 * wait returns the job's result, or TQ_TIMED_OUT. Inside a job, a TQ_FOREVER
 * wait runs a queued job of the same executor inline, while half the stack is
 * free. Any other wait blocks, and a spare thread runs jobs meanwhile. When the
 * wait ends, the caller resumes at once, beside that thread's current job. No
 * job but the awaited one ever runs on the caller's stack.
 *
 * At max_threads, or if the OS refuses a thread, a wait runs the job inline,
 * even past its timeout, while an eighth of the stack is free, and otherwise
 * blocks. It never fails for lack of a thread.
 *
 * TQ_INVALID: a TQ_FOREVER wait that would close a cycle of such waits, and any
 * wait from inside the job itself or from one of its executor's hooks. */
tq_status_t tq_job_wait(tq_job_t *job, uint64_t timeout);
/* A queued or parked job ends as TQ_CANCELLED without running, ahead of other
 * work; on a spare thread if every thread is busy. A running job can ask, and
 * keeps its result unless that is TQ_PENDING. */
void tq_job_cancel(tq_job_t *job);
int tq_job_cancel_requested(const tq_job_t *job);
/* Wakes coalesce; one during run causes one more run. So a job yields by waking
 * itself and returning TQ_PENDING: it goes behind the jobs of its priority, and
 * once in 16 yields behind one of lower priority. */
void tq_job_wake(tq_job_t *job);
void tq_job_retain(tq_job_t *job);
void tq_job_release(tq_job_t *job); /* does not cancel */
/* Inside run: the job's executor, on which to spawn its children. */
tq_executor_t *tq_job_executor(const tq_job_t *job);
/* Inside run: copies up to 255 bytes of message and returns TQ_FAILED, for run
 * to return. */
tq_status_t tq_job_fail(tq_job_t *job, const char *message);
/* In done, or once wait has reported: why the job failed, from tq_job_fail or
 * the exception. Otherwise empty, never null. Lives as long as the handle. */
const char *tq_job_message(const tq_job_t *job);

/* Brings done callbacks to an event loop's thread. */
tq_status_t tq_completions_create(tq_completions_t **completions,
                                  tq_error_t *error);
/* Readable while any is waiting, and at times for one more dispatch, which
 * returns 0. Only poll it: dispatch clears it. */
int tq_completions_fd(const tq_completions_t *completions);
/* Calls up to max done callbacks, oldest first, and returns how many. */
size_t tq_completions_dispatch(tq_completions_t *completions, size_t max);
/* Dispatches the rest; TQ_INVALID while a job needs it, or inside dispatch. */
tq_status_t tq_completions_destroy(tq_completions_t *completions);

#ifdef __cplusplus
}
#endif

#endif /* TAKEAWAY_H_ */
