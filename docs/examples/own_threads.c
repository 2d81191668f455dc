// Workers on the program's own threads count the leaves of a binary tree.
#include <inttypes.h>
#include <stdio.h>
#include <takeaway.h>

#include "support/check.h"

constexpr int kWorkers = 4;
constexpr int kDepth = 16;

typedef struct Counter {
  tq_worker_t* worker;
  pthread_t thread;
  uint64_t leaves;
} Counter;

static void* CountLeaves(void* user) {
  Counter* counter = user;
  uint64_t leaves = 0;
  uint32_t depth = 0;
  while (tq_worker_next(counter->worker, &depth) == TQ_OK) {
    if (depth == 0) {
      ++leaves;
    } else {
      const uint32_t children[] = {depth - 1, depth - 1};
      CHECK_OK(tq_worker_push_many(counter->worker, children, 2));
    }
  }
  tq_worker_destroy(counter->worker);
  counter->leaves = leaves;
  return nullptr;
}

int main() {
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof(uint32_t),
                              .workers = kWorkers,
                              .flags = TQ_ONESHOT};
  tq_queue_t* queue = CreateQueue(&config);
  const uint32_t root = kDepth;
  CHECK_OK(tq_queue_submit(queue, &root, 1, TQ_FOREVER));

  Counter counters[kWorkers];
  for (uint32_t i = 0; i < kWorkers; ++i) {
    CHECK_OK(tq_worker_create(queue, i, &counters[i].worker));
    counters[i].thread = StartThread(CountLeaves, &counters[i]);
  }
  uint64_t leaves = 0;
  for (uint32_t i = 0; i < kWorkers; ++i) {
    pthread_join(counters[i].thread, nullptr);
    leaves += counters[i].leaves;
  }
  CHECK_OK(tq_queue_destroy(queue));
  printf("%" PRIu64 " leaves\n", leaves);
  return 0;
}
