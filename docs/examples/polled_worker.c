// A worker inside a poll loop adds up what another thread sends it.
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <takeaway.h>
#include <unistd.h>

#include "support/check.h"

constexpr int kNumbers = 100000;
constexpr int kSpan = 64;

static void* Produce(void* enqueuer) {
  for (uint64_t number = 1; number <= kNumbers; ++number) {
    CHECK_OK(tq_enqueuer_push(enqueuer, &number, 1, TQ_FOREVER));
  }
  tq_enqueuer_destroy(enqueuer);  // Lets the one-shot queue close.
  return nullptr;
}

static void Wake(uint32_t, void* user) { eventfd_write(*(const int*)user, 1); }

// One turn of the loop takes one span. Returns false once the queue has closed.
static bool OnReadable(tq_worker_t* worker, int wakeup, uint64_t* sum) {
  eventfd_t wakes = 0;
  eventfd_read(wakeup, &wakes);  // Before take, so that no wake is lost.
  uint64_t numbers[kSpan];
  size_t count = 0;
  const tq_status_t status = tq_worker_take(worker, numbers, kSpan, &count, 0);
  if (status == TQ_PENDING) return true;  // Wake will be called.
  if (status == TQ_CLOSED) return false;
  CheckStatus(status, "tq_worker_take");
  for (size_t i = 0; i < count; ++i) *sum += numbers[i];
  eventfd_write(wakeup, 1);  // Only TQ_PENDING arms Wake, so come back.
  return true;
}

int main() {
  // Readable from the start, for the first take.
  int wakeup = eventfd(1, EFD_CLOEXEC | EFD_NONBLOCK);
  if (wakeup < 0) ExitWithError("eventfd: %s", strerror(errno));
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof(uint64_t),
                              .capacity = 1000,
                              .workers = 1,
                              .flags = TQ_ONESHOT | TQ_FIFO,
                              .wake = Wake,
                              .user = &wakeup};
  tq_queue_t* queue = CreateQueue(&config);
  tq_enqueuer_t* enqueuer = nullptr;
  tq_worker_t* worker = nullptr;
  CHECK_OK(tq_enqueuer_create(queue, TQ_ANY_WORKER, &enqueuer));
  CHECK_OK(tq_worker_create(queue, 0, &worker));
  const pthread_t producer = StartThread(Produce, enqueuer);

  uint64_t sum = 0;
  struct pollfd watched = {wakeup, POLLIN};  // And a real loop's sockets.
  do {
    poll(&watched, 1, -1);
  } while (OnReadable(worker, wakeup, &sum));

  pthread_join(producer, nullptr);
  CHECK_OK(tq_queue_destroy(queue));
  close(wakeup);
  printf("sum %" PRIu64 "\n", sum);
  return 0;
}
