/* A step along a row costs 1 and a step along a column 2, so the distance from
 * the corner to (x, y) is x + 2y. */
#include "grid.h"

#include <stdio.h>
#include <string.h>
#include <takeaway.h>

enum { kSide = 200 };

typedef struct {
  uint32_t distance;
  int x, y;
} Visit;

static uint32_t distances[kSide][kSide];

static void Relax(tq_worker_t* worker, Visit visit) {
  if (visit.x < 0 || visit.x >= kSide || visit.y < 0 || visit.y >= kSide)
    return;
  uint32_t* best = &distances[visit.y][visit.x];
  /* Relaxed: a distance publishes nothing else. */
  uint32_t seen = __atomic_load_n(best, __ATOMIC_RELAXED);
  while (visit.distance < seen) {
    if (__atomic_compare_exchange_n(best, &seen, visit.distance, 1,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
      tq_worker_push(worker, &visit);
      return;
    }
  }
}

static void Expand(tq_worker_t* worker, void* task, void* user) {
  (void)user;
  const Visit* from = task;
  for (int step = -1; step <= 1; step += 2) {
    Relax(worker, (Visit){from->distance + 1, from->x + step, from->y});
    Relax(worker, (Visit){from->distance + 2, from->x, from->y + step});
  }
}

static int CountWrongDistances(void) {
  int wrong = 0;
  for (uint32_t y = 0; y < kSide; ++y) {
    for (uint32_t x = 0; x < kSide; ++x) wrong += distances[y][x] != x + 2 * y;
  }
  return wrong;
}

int SolveGrid(void) {
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof(Visit),
                              .workers = 4,
                              .flags = TQ_LOWEST_FIRST,
                              .key_type = TQ_KEY_U32,
                              .key_offset = offsetof(Visit, distance),
                              .execute = Expand};
  const Visit corner = {0, 0, 0};
  memset(distances, 0xff, sizeof distances);
  distances[0][0] = 0;

  tq_queue_t* queue = NULL;
  tq_status_t status = tq_queue_create(&config, &queue, NULL);
  if (status == TQ_OK) status = tq_queue_submit(queue, &corner, 1, TQ_FOREVER);
  if (status == TQ_OK) status = tq_queue_run(queue);
  tq_queue_destroy(queue);

  const int wrong = CountWrongDistances();
  printf("%s, %d wrong distances\n", tq_status_string(status), wrong);
  return status == TQ_OK && wrong == 0;
}
