// Watches a busy queue from another thread, and saves its timeline.
#include <inttypes.h>
#include <stdio.h>
#include <takeaway.h>

#include "support/check.h"
#include "support/options.h"
#include "support/primes.h"

constexpr int kNumbers = 1000000;
constexpr int kLeafSize = 50;
constexpr int kReportEveryNs = 20000000;

typedef struct Range {
  uint32_t first;
  uint32_t end;
} Range;

static void CountOrSplit(tq_worker_t* worker, void* task, void* user) {
  const Range range = *(Range*)task;
  if (range.end - range.first > kLeafSize) {
    const uint32_t middle = (range.first + range.end) / 2;
    const Range halves[] = {{range.first, middle}, {middle, range.end}};
    tq_worker_push_many(worker, halves, 2);
  } else {
    *(_Atomic uint32_t*)user += CountPrimes(range.first, range.end);
  }
}

static void PrintStats(const tq_queue_t* queue, uint32_t worker) {
  tq_stats_t stats = {.struct_size = sizeof stats};
  CHECK_OK(tq_queue_stats(queue, worker, &stats));
  printf("%" PRIu64 " queued, %" PRIu64 " run, %" PRIu64 " steals, %" PRIu64
         " rescues, %.1f ms idle\n",
         stats.queued, stats.run, stats.steals, stats.rescues,
         (double)stats.idle_ns / 1e6);
}

static void WatchUntilIdle(tq_queue_t* queue) {
  tq_status_t status = TQ_TIMED_OUT;
  while (status == TQ_TIMED_OUT) {
    status = tq_queue_wait_idle(queue, kReportEveryNs);
    PrintStats(queue, TQ_ALL_WORKERS);
  }
  CheckStatus(status, "tq_queue_wait_idle");
}

int main(int argc, char** argv) {
  uint32_t workers = 0;
  const char* path = nullptr;
  const Option options[] = {
      MakeWorkersOption(&workers),
      {"timeline", "save Chrome trace JSON in this file", .text = &path},
      {},
  };
  const Command command = {
      "", "Counts primes, and prints the queue's statistics as it goes.", 0,
      options};
  ParseCommand(&command, argc, argv);

  _Atomic uint32_t primes = 0;
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof(Range),
                              .workers = workers,
                              .execute = CountOrSplit,
                              .user = (void*)&primes,
                              .name = "primes"};
  tq_queue_t* queue = CreateQueue(&config);
  CHECK_OK(tq_queue_submit(queue, &(Range){0, kNumbers}, 1, TQ_FOREVER));

  CHECK_OK(tq_queue_timeline_start(queue, 0));
  CHECK_OK(tq_queue_start(queue));
  WatchUntilIdle(queue);
  CHECK_OK(tq_queue_timeline_stop(queue));
  tq_error_t error;
  if (path != nullptr &&
      tq_queue_timeline_write(queue, path, &error) != TQ_OK) {
    ExitWithError("%s", error.message);
  }

  for (uint32_t worker = 0; worker < tq_queue_workers(queue); ++worker) {
    printf("worker %" PRIu32 ": ", worker);
    PrintStats(queue, worker);
  }
  CHECK_OK(tq_queue_destroy(queue));
  printf("%" PRIu32 " primes below %d\n", (uint32_t)primes, kNumbers);
  return 0;
}
