/* Built with ThreadSanitizer and linked to the ordinary library. All its data
 * is plain memory that only the library's promises order, so it must cause no
 * report; with the argument "race" it has a real race, which must cause one. */
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "takeaway.h"
#include "tests/c_api/check.h"

enum { kWorkers = 4, kNodes = 20000, kSeeds = 200, kJobs = 2000 };

/* A task is a pointer to one of these, which the task frees. */
typedef struct Node {
  uint32_t size;
  uint32_t priority;
} Node;

static uint64_t visits[kWorkers];

static Node* CreateNode(uint32_t size) {
  Node* node = malloc(sizeof *node);
  CHECK(node != NULL);
  node->size = size;
  node->priority = size * 2654435761U;
  return node;
}

static int CompareNodes(const void* a, const void* b, void* user) {
  (void)user;
  return (*(Node* const*)a)->priority > (*(Node* const*)b)->priority ? 1 : -1;
}

static void Visit(tq_worker_t* worker, void* task, void* user) {
  Node* node = *(Node**)task;
  const uint32_t sizes[] = {node->size / 2, (node->size - 1) / 2};
  (void)user;
  free(node);
  ++visits[tq_worker_index(worker)];
  for (int i = 0; i < 2 && sizes[i] > 0; ++i) {
    Node* child = CreateNode(sizes[i]);
    CHECK(tq_worker_push(worker, (void*)&child) == TQ_OK);
  }
  if (sizes[0] % 64 == 7) sched_yield(); /* Lets other workers steal. */
}

static void* TakeAndVisit(void* worker) {
  Node* nodes[8];
  size_t count = 0;
  while (tq_worker_take(worker, (void*)nodes, 8, &count, TQ_FOREVER) == TQ_OK) {
    for (size_t i = 0; i < count; ++i) Visit(worker, (void*)&nodes[i], NULL);
  }
  return NULL;
}

static void SubmitSeeds(tq_queue_t* queue) {
  tq_enqueuer_t* enqueuer = NULL;
  CHECK(tq_enqueuer_create(queue, TQ_ANY_WORKER, &enqueuer) == TQ_OK);
  for (int i = 0; i < kSeeds; ++i) {
    Node* node = CreateNode(kNodes / kSeeds);
    CHECK((i % 2 == 0
               ? tq_queue_submit(queue, (void*)&node, 1, 0)
               : tq_enqueuer_push(enqueuer, (void*)&node, 1, 0)) == TQ_OK);
  }
  tq_enqueuer_destroy(enqueuer);
}

static void CheckAndResetVisits(void) {
  CHECK(visits[0] + visits[1] + visits[2] + visits[3] == kNodes);
  memset(visits, 0, sizeof visits);
}

typedef enum DriveMode { kRun, kStart, kOwnThreads } DriveMode;

static void UseQueue(tq_config_t config, DriveMode drive) {
  tq_queue_t* queue = NULL;
  pthread_t threads[kWorkers];
  config.struct_size = sizeof config;
  config.task_size = sizeof(Node*);
  config.workers = kWorkers;
  config.execute = Visit;
  CHECK(tq_queue_create(&config, &queue, NULL) == TQ_OK);
  if (drive == kStart) CHECK(tq_queue_start(queue) == TQ_OK);
  for (uint32_t i = 0; drive == kOwnThreads && i < kWorkers; ++i) {
    tq_worker_t* worker = NULL;
    CHECK(tq_worker_create(queue, i, &worker) == TQ_OK);
    CHECK(pthread_create(&threads[i], NULL, TakeAndVisit, worker) == 0);
  }
  for (int round = 0; round < 3; ++round) {
    SubmitSeeds(queue);
    CHECK((drive == kRun ? tq_queue_run(queue)
                         : tq_queue_wait_idle(queue, TQ_FOREVER)) == TQ_OK);
    CheckAndResetVisits();
  }
  CHECK(tq_queue_shutdown(queue, TQ_DRAIN) == TQ_OK);
  for (int i = 0; drive == kOwnThreads && i < kWorkers; ++i) {
    CHECK(pthread_join(threads[i], NULL) == 0);
  }
  CHECK(tq_queue_destroy(queue) == TQ_OK);
}

static tq_status_t StepTwice(tq_job_t* job, void* user) {
  int* steps = user;
  if (++*steps == 3) return tq_job_fail(job, "read by the waiter");
  tq_job_wake(job);
  return TQ_PENDING;
}

static void StepOnce(tq_status_t result, void* user) {
  (void)result;
  *(int*)user += 10;
}

static void UseExecutor(void) {
  static int steps[kJobs];
  static tq_job_t* jobs[kJobs];
  const tq_executor_config_t config = {sizeof config, .threads = kWorkers};
  tq_executor_t* executor = NULL;
  tq_completions_t* completions = NULL;
  CHECK(tq_executor_create(&config, &executor, NULL) == TQ_OK);
  CHECK(tq_completions_create(&completions, NULL) == TQ_OK);
  for (int i = 0; i < kJobs; ++i) {
    const tq_job_spec_t spec = {sizeof spec, StepTwice, StepOnce, &steps[i],
                                i % 2 == 0 ? completions : NULL};
    steps[i] = 1;
    CHECK(tq_executor_spawn(executor, &spec, &jobs[i]) == TQ_OK);
    if (i % 5 == 0) tq_job_cancel(jobs[i]);
  }
  struct pollfd readable = {tq_completions_fd(completions), POLLIN};
  for (size_t done = 0; done < kJobs / 2;) {
    CHECK(poll(&readable, 1, -1) == 1);
    done += tq_completions_dispatch(completions, kJobs);
  }
  for (int i = 0; i < kJobs; ++i) {
    const int failed = tq_job_wait(jobs[i], TQ_FOREVER) == TQ_FAILED;
    CHECK(failed == (steps[i] == 13));
    CHECK(failed == (strlen(tq_job_message(jobs[i])) > 0));
    tq_job_release(jobs[i]);
  }
  CHECK(tq_completions_destroy(completions) == TQ_OK);
  CHECK(tq_executor_destroy(executor) == TQ_OK);
}

/* Relaxed, so it makes threads take turns without ordering them. */
static void TakeTurn(int turn) {
  static int current;
  while (__atomic_load_n(&current, __ATOMIC_RELAXED) != turn) sched_yield();
  __atomic_store_n(&current, turn + 1, __ATOMIC_RELAXED);
}

/* Task 0 writes and then task 1, while both are running. */
static void Race(tq_worker_t* worker, void* task, void* user) {
  const int index = *(const char*)task - '0';
  (void)worker;
  TakeTurn(index);
  TakeTurn(2 + 2 * index);
  ++*(int*)user;
  TakeTurn(3 + 2 * index);
  TakeTurn(6 + index);
}

static void UseQueueWithARace(void) {
  int shared = 0;
  const tq_config_t config = {sizeof config, .task_size = 1, .workers = 2,
                              .execute = Race, .user = &shared};
  tq_queue_t* queue = NULL;
  CHECK(tq_queue_create(&config, &queue, NULL) == TQ_OK);
  CHECK(tq_queue_submit(queue, "01", 2, 0) == TQ_OK);
  CHECK(tq_queue_run(queue) == TQ_OK);
  CHECK(tq_queue_destroy(queue) == TQ_OK);
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "race") == 0) {
    UseQueueWithARace();
    return EXIT_SUCCESS;
  }
  for (DriveMode drive = kRun; drive <= kOwnThreads; ++drive) {
    UseQueue((tq_config_t){.flags = 0}, drive);
    UseQueue((tq_config_t){.flags = TQ_FIFO}, drive);
    UseQueue((tq_config_t){.key_type = TQ_KEY_U64}, drive);
    UseQueue((tq_config_t){.compare = CompareNodes}, drive);
  }
  UseExecutor();
  return EXIT_SUCCESS;
}
