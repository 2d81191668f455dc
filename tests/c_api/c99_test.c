/* The header is strict C99, and a C program can do the library's main jobs. */
#include <stdlib.h>

#include "takeaway.h"
#include "tests/c_api/check.h"

enum { kWorkers = 4 };

typedef struct Range {
  uint32_t first;
  uint32_t count;
} Range;

static void SumRange(tq_worker_t* worker, void* task, void* user) {
  const Range* range = task;
  const uint32_t half = range->count / 2;
  const Range halves[] = {{range->first, half},
                          {range->first + half, range->count - half}};
  uint64_t* sums = user;
  if (range->count == 1) {
    sums[tq_worker_index(worker)] += range->first;
  } else {
    CHECK(tq_worker_push_many(worker, halves, 2) == TQ_OK);
  }
}

static void TestQueue(void) {
  uint64_t sums[kWorkers] = {0};
  const Range all = {1, 100000};
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof all,
                              .workers = kWorkers,
                              .key_type = TQ_KEY_U32,
                              .key_offset = offsetof(Range, count),
                              .execute = SumRange,
                              .user = sums};
  tq_queue_t* queue = NULL;
  CHECK(tq_queue_create(&config, &queue, NULL) == TQ_OK);
  CHECK(tq_queue_submit(queue, &all, 1, TQ_FOREVER) == TQ_OK);
  CHECK(tq_queue_run(queue) == TQ_OK);
  CHECK(sums[0] + sums[1] + sums[2] + sums[3] == UINT64_C(5000050000));
  CHECK(tq_queue_destroy(queue) == TQ_OK);
}

static tq_status_t Double(tq_job_t* job, void* user) {
  int* value = user;
  *value *= 2;
  return *value < 100 ? TQ_OK : tq_job_fail(job, "too large");
}

static void TestExecutor(void) {
  int value = 30;
  const tq_executor_config_t config = {.struct_size = sizeof config};
  const tq_job_spec_t spec = {
      .struct_size = sizeof spec, .run = Double, .user = &value};
  tq_executor_t* executor = NULL;
  CHECK(tq_executor_create(&config, &executor, NULL) == TQ_OK);
  for (int round = 0; round < 2; ++round) {
    tq_job_t* job = NULL;
    CHECK(tq_executor_spawn(executor, &spec, &job) == TQ_OK);
    CHECK(tq_job_wait(job, TQ_FOREVER) == (round == 0 ? TQ_OK : TQ_FAILED));
    tq_job_release(job);
  }
  CHECK(value == 120);
  CHECK(tq_executor_destroy(executor) == TQ_OK);
}

int main(void) {
  CHECK(tq_version() == TQ_VERSION);
  TestQueue();
  TestExecutor();
  return EXIT_SUCCESS;
}
