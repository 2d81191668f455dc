#include "tests/support/executor.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <utility>

#include "tests/support/expect.h"

namespace takeaway::test {

tq_status_t RunUntilCancelled(tq_job_t* job) {
  WAIT_UNTIL(tq_job_cancel_requested(job) != 0);
  return TQ_CANCELLED;
}

tq_status_t YieldJob(tq_job_t* job) {
  tq_job_wake(job);
  return TQ_PENDING;
}

// Freed by done, so AddressSanitizer sees a second done or a later run.
struct Executor::Closure {
  JobSpec spec;
  Executor& executor;
};

Executor::Executor(tq_executor_config_t config) {
  config.struct_size = sizeof config;
  tq_error_t error;
  const WaitScope scope("tq_executor_create");
  if (tq_executor_create(&config, &executor_, &error) != TQ_OK) {
    throw std::runtime_error(error.message);
  }
}

Executor::~Executor() {
  Destroy();
  EXPECT_EQ(awaiting_done_.load(std::memory_order_relaxed), 0);
}

void Executor::Destroy() {
  if (executor_ != nullptr) EXPECT_OK(tq_executor_destroy(executor_));
  executor_ = nullptr;
}

tq_status_t Executor::TrySpawn(JobSpec spec, tq_job_t** job) {
  auto* closure = new Closure{std::move(spec), *this};
  const tq_job_spec_t raw = {
      .struct_size = sizeof raw,
      .run = [](tq_job_t* self, void* user) -> tq_status_t {
        const auto& run = static_cast<Closure*>(user)->spec.run;
        return run ? run(self) : TQ_OK;
      },
      .done =
          [](tq_status_t result, void* user) {
            const std::unique_ptr<Closure> owned(static_cast<Closure*>(user));
            owned->executor.awaiting_done_.fetch_sub(1,
                                                     std::memory_order_relaxed);
            if (owned->spec.done) owned->spec.done(result);
          },
      .user = closure,
      .completions = closure->spec.completions,
      .priority = closure->spec.priority};
  const tq_status_t status = tq_executor_spawn(executor_, &raw, job);
  if (status == TQ_OK) {
    awaiting_done_.fetch_add(1, std::memory_order_relaxed);
  } else {
    delete closure;
  }
  return status;
}

tq_status_t Executor::TrySpawnWaker(tq_job_t* job) {
  return TrySpawn({.done = [retained = std::make_shared<Job>(Job::Retain(job))](
                               tq_status_t) { tq_job_wake(*retained); }});
}

Job Executor::Spawn(JobSpec spec) {
  tq_job_t* job = nullptr;
  EXPECT_OK(TrySpawn(std::move(spec), &job));
  return Job(job);
}

void Executor::BlockAllThreads(Counter& release,
                               std::source_location location) {
  Counter started;
  for (uint32_t held = 1; held <= tq_executor_threads(executor_); ++held) {
    Spawn({.run = [&, location](tq_job_t*) {
      started.Increment();
      release.WaitForCount(1, location);
      return TQ_OK;
    }});
    started.WaitForCount(held, location);
  }
}

Job Executor::SpawnParked(tq_status_t later_result,
                          std::source_location location) {
  const uint64_t parked = GetStats().parked;
  Job job = Spawn({.run = [later_result, result = tq_status_t{TQ_PENDING}](
                              tq_job_t*) mutable {
    return std::exchange(result, later_result);
  }});
  WaitUntil([&] { return GetStats().parked == parked + 1; }, "the job to park",
            location);
  return job;
}

void Executor::DrainAndJoin(std::source_location location) {
  const WaitScope scope("the executor to drain", location);
  EXPECT_OK(tq_executor_shutdown(executor_, TQ_DRAIN));
  EXPECT_OK(tq_executor_join(executor_, TQ_FOREVER));
}

tq_executor_stats_t Executor::GetStats() const {
  tq_executor_stats_t stats = {.struct_size = sizeof stats};
  EXPECT_OK(tq_executor_stats(executor_, &stats));
  return stats;
}

}  // namespace takeaway::test
