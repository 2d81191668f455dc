// Executor jobs that wait for their children, and one that parks and resumes.
#include <inttypes.h>
#include <stdio.h>
#include <takeaway.h>

#include "support/check.h"
#include "support/primes.h"

constexpr int kLeafSize = 10000;

typedef struct Count {
  uint32_t first;
  uint32_t end;
  uint32_t primes;
} Count;

static tq_job_t* Spawn(tq_executor_t* executor,
                       tq_status_t (*run)(tq_job_t*, void*), void* user) {
  const tq_job_spec_t spec = {
      .struct_size = sizeof spec, .run = run, .user = user};
  tq_job_t* job = nullptr;
  CHECK_OK(tq_executor_spawn(executor, &spec, &job));
  return job;
}

static void Finish(tq_job_t* job) {
  const tq_status_t result = tq_job_wait(job, TQ_FOREVER);
  if (result != TQ_OK) {
    ExitWithError("a job ended as %s: %s", tq_status_string(result),
                  tq_job_message(job));
  }
  tq_job_release(job);
}

// A waiting parent runs its own child, so this ends even on one thread.
static tq_status_t CountInHalves(tq_job_t* job, void* user) {
  Count* count = user;
  if (count->end - count->first <= kLeafSize) {
    count->primes = CountPrimes(count->first, count->end);
    return TQ_OK;
  }
  const uint32_t middle = (count->first + count->end) / 2;
  Count low = {count->first, middle};
  Count high = {middle, count->end};
  tq_job_t* low_job = Spawn(tq_job_executor(job), CountInHalves, &low);
  tq_job_t* high_job = Spawn(tq_job_executor(job), CountInHalves, &high);
  Finish(low_job);
  Finish(high_job);
  count->primes = low.primes + high.primes;
  return TQ_OK;
}

// Holds no thread while it waits for its input.
static tq_status_t PrintWhenKnown(tq_job_t*, void* user) {
  const uint32_t primes = *(_Atomic uint32_t*)user;
  if (primes == 0) return TQ_PENDING;  // Runs again after tq_job_wake.
  printf("%" PRIu32 " primes\n", primes);
  return TQ_OK;
}

int main() {
  const tq_executor_config_t config = {.struct_size = sizeof config};
  tq_executor_t* executor = CreateExecutor(&config);
  _Atomic uint32_t primes = 0;
  tq_job_t* printer = Spawn(executor, PrintWhenKnown, (void*)&primes);

  Count count = {0, 200000};
  Finish(Spawn(executor, CountInHalves, &count));

  primes = count.primes;
  tq_job_wake(printer);
  Finish(printer);
  CHECK_OK(tq_executor_destroy(executor));
  return 0;
}
