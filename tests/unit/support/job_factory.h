// Jobs for the tests of the executor's components, with a check of their
// reference counts.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_JOB_FACTORY_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_JOB_FACTORY_H_

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <vector>

#include "core/executor/executor.h"

namespace takeaway {

inline bool IsMapped(const void* address) {
  const auto page_bytes = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) & -page_bytes;
  return msync(reinterpret_cast<void*>(page), page_bytes, MS_ASYNC) == 0;
}

// Returns `job`, for a call that takes over a reference.
inline Job& AddReference(Job& job) {
  job.Retain();
  return job;
}

// Takes a queued job to its end without running it.
inline void EndJob(Job& job) {
  ASSERT_TRUE(job.TryClaim());
  job.BeginEnd(Status::kOk, /*has_callback=*/false);
  job.FinishEnd(Status::kOk);
}

// Each job is alone in a closed pool, so its last release unmaps it. The
// factory holds one reference to each, and expects that to be the last.
class JobFactory {
 public:
  JobFactory() = default;
  JobFactory(const JobFactory&) = delete;
  JobFactory& operator=(const JobFactory&) = delete;
  ~JobFactory() {
    while (!jobs_.empty()) {
      EXPECT_TRUE(ReleaseJob(*jobs_.back())) << "a reference was leaked";
    }
  }

  // It has no thread, and only gives jobs and threads an identity.
  Executor& executor() { return executor_; }

  Job& CreateJob(const JobSpec& spec = {}, JobState state = JobState()) {
    return *jobs_.emplace_back(JobAllocator(executor_).CreateJob(
        /*cache=*/nullptr, spec, state, /*reference_count=*/1));
  }

  // Releases the factory's reference, and returns whether it was the last.
  bool ReleaseJob(Job& job) {
    const void* const address = &job;
    std::erase(jobs_, &job);
    job.Release();
    return !IsMapped(address);
  }

  // An ExecutorThread that the test's own thread acts as.
  ExecutorThread CreateThread(
      ExecutorThread::Role role = ExecutorThread::Role::kPrimary) {
    return {executor_, role, /*worker_index=*/0, /*stack_bytes=*/0,
            FenceKind::kFull};
  }

 private:
  WaitGraph wait_graph_;
  Executor executor_{{.wait_graph = &wait_graph_}, /*cpu_count=*/1};
  std::vector<Job*> jobs_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_JOB_FACTORY_H_
