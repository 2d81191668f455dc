// Files pass through a compiler's phases, and each span holds a single phase.
#include <inttypes.h>
#include <stdio.h>
#include <takeaway.h>

#include "support/check.h"

enum { kParse, kCheckTypes, kEmit, kPhases };
constexpr int kFiles = 10000;

typedef struct Unit {
  uint32_t phase;
  uint32_t file;
} Unit;

typedef struct Progress {
  _Atomic uint64_t units[kPhases];
  _Atomic uint64_t spans[kPhases];
} Progress;

static void RunPhase(tq_worker_t* worker, void* tasks, size_t count,
                     void* user) {
  Progress* progress = user;
  const Unit* units = tasks;
  const uint32_t phase = units[0].phase;  // The same for the whole span.
  progress->units[phase] += count;
  ++progress->spans[phase];
  if (phase == kEmit) return;
  for (size_t i = 0; i < count; ++i) {
    tq_worker_push(worker, &(Unit){phase + 1, units[i].file});
  }
}

int main() {
  static Progress progress;
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof(Unit),
                              .flags = TQ_GROUPED,
                              .group_offset = offsetof(Unit, phase),
                              .execute_batch = RunPhase,
                              .user = &progress};
  tq_queue_t* queue = CreateQueue(&config);
  for (uint32_t file = 0; file < kFiles; ++file) {
    CHECK_OK(tq_queue_submit(queue, &(Unit){kParse, file}, 1, TQ_FOREVER));
  }
  CHECK_OK(tq_queue_run(queue));
  CHECK_OK(tq_queue_destroy(queue));

  const char* const names[kPhases] = {"parsed", "checked", "emitted"};
  for (int phase = 0; phase < kPhases; ++phase) {
    printf("%s %" PRIu64 " files in %" PRIu64 " spans\n", names[phase],
           (uint64_t)progress.units[phase], (uint64_t)progress.spans[phase]);
  }
  return 0;
}
