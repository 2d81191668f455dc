// A tq_executor_t whose jobs are lambdas. It checks that done is called once
// for each accepted job, and for no other.
#ifndef TESTS_SUPPORT_EXECUTOR_H_
#define TESTS_SUPPORT_EXECUTOR_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <source_location>

#include "takeaway.h"
#include "tests/support/threads.h"

namespace takeaway::test {

struct JobSpec {
  std::function<tq_status_t(tq_job_t*)> run;  // optional: succeeds
  std::function<void(tq_status_t)> done;      // optional
  int64_t priority = 0;
  tq_completions_t* completions = nullptr;
};

// One reference to a job.
class Job {
 public:
  Job() = default;
  explicit Job(tq_job_t* job) : job_(job) {}

  // Takes a new reference, as to the borrowed handle that run is given.
  static Job Retain(tq_job_t* job) {
    tq_job_retain(job);
    return Job(job);
  }

  // NOLINTNEXTLINE(google-explicit-constructor): stands in for the handle.
  operator tq_job_t*() const { return job_.get(); }
  tq_status_t Wait(
      uint64_t timeout = TQ_FOREVER,
      std::source_location location = std::source_location::current()) const {
    const WaitScope scope("a job to end", location);
    return tq_job_wait(job_.get(), timeout);
  }

 private:
  struct Release {
    void operator()(tq_job_t* job) const { tq_job_release(job); }
  };

  std::unique_ptr<tq_job_t, Release> job_;
};

// A run callback that occupies its thread until the job is cancelled.
tq_status_t RunUntilCancelled(tq_job_t* job);
// A run callback that wakes its job and returns TQ_PENDING.
tq_status_t YieldJob(tq_job_t* job);

class Executor {
 public:
  // Fills in struct_size.
  explicit Executor(tq_executor_config_t config);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  // Completions must have been dispatched by now.
  ~Executor();

  // NOLINTNEXTLINE(google-explicit-constructor): stands in for the handle.
  operator tq_executor_t*() const { return executor_; }

  tq_status_t TrySpawn(JobSpec spec, tq_job_t** job = nullptr);
  // Inside the run of `job`: spawns a leaf job that wakes it from done, and so
  // also if the leaf is cancelled.
  tq_status_t TrySpawnWaker(tq_job_t* job);

  // The rest expect success.
  Job Spawn(JobSpec spec);
  // Returns once a job is blocking each thread. Those jobs end when `release`
  // reaches 1.
  void BlockAllThreads(Counter& release, std::source_location location =
                                             std::source_location::current());
  // Returns once a new job has parked. Its later runs return `later_result`.
  Job SpawnParked(
      tq_status_t later_result = TQ_PENDING,
      std::source_location location = std::source_location::current());
  void DrainAndJoin(
      std::source_location location = std::source_location::current());
  void Destroy();
  tq_executor_stats_t GetStats() const;

 private:
  struct Closure;

  tq_executor_t* executor_ = nullptr;
  // Relaxed, so as to give ThreadSanitizer no ordering.
  std::atomic<int64_t> awaiting_done_ = 0;
};

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_EXECUTOR_H_
