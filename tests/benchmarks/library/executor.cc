// jobs and health, on the dedicated executor.

#include <takeaway.h>

#include <memory>
#include <vector>

#include "support/check.h"
#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/workloads/health.h"

namespace bench::library {
namespace {

using Executor = std::unique_ptr<tq_executor_t, decltype(&tq_executor_destroy)>;

Executor MakeExecutor(const Request& request) {
  const tq_executor_config_t config = {.struct_size = sizeof config,
                                       .threads = request.GetNumber("workers")};
  tq_executor_t* executor = nullptr;
  CHECK_OK(tq_executor_create(&config, &executor, nullptr));
  return {executor, tq_executor_destroy};
}

// Spawns a job that calls work.Run().
template <typename Work>
tq_job_t* Spawn(tq_executor_t* executor, Work& work) {
  const tq_job_spec_t spec = {.struct_size = sizeof spec,
                              .run = [](tq_job_t*, void* user) -> tq_status_t {
                                static_cast<Work*>(user)->Run();
                                return TQ_OK;
                              },
                              .user = &work};
  tq_job_t* job = nullptr;
  CHECK_OK(tq_executor_spawn(executor, &spec, &job));
  return job;
}

void Await(tq_job_t* job) {
  CHECK_OK(tq_job_wait(job, TQ_FOREVER));
  tq_job_release(job);
}

struct Echo {
  void Run() { result = index; }
  uint32_t index = 0;
  uint32_t result = 0;
};

// Spawns `batch_size` jobs, awaits them in order, and repeats up to `count`.
struct Spawner {
  void Run() {
    const uint64_t start = Now();
    std::vector<Echo> echoes(batch_size);
    std::vector<tq_job_t*> jobs(batch_size);
    uint64_t sum = 0;
    for (uint32_t first = 0; first < count; first += batch_size) {
      for (uint32_t i = 0; i < batch_size; ++i) {
        echoes[i].index = first + i;
        jobs[i] = Spawn(executor, echoes[i]);
      }
      for (uint32_t i = 0; i < batch_size; ++i) {
        Await(jobs[i]);
        sum += echoes[i].result;
      }
    }
    reply = {{"ns", Now() - start}, {"sum", sum}};
  }

  tq_executor_t* executor;
  uint32_t count;
  uint32_t batch_size;
  Reply reply;
};

}  // namespace

Reply RunJobs(const Request& request) {
  const Executor executor = MakeExecutor(request);
  const uint32_t count = request.GetNumber("count");
  Spawner spawner = {executor.get(), count,
                     request.variant() == "round_trip" ? 1 : count};
  if (request.GetFlag("inside")) {
    Await(Spawn(executor.get(), spawner));
  } else {
    spawner.Run();
  }
  return spawner.reply;
}

Reply RunHealth(const Request& request) {
  Health health(request);
  const Executor executor = MakeExecutor(request);
  for (uint32_t i = 0; i < health.jobs(); ++i) {
    tq_job_release(Spawn(executor.get(), health));
  }
  return health.MeasureLateness();
}

}  // namespace bench::library
