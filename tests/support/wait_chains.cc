#include "tests/support/wait_chains.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

// `user` is the previous job, or null.
tq_status_t WaitForPreviousJob(tq_job_t* /*job*/, void* user) {
  if (user == nullptr) return TQ_OK;
  return tq_job_wait(static_cast<tq_job_t*>(user), TQ_FOREVER);
}

// `user` points to the number of jobs that have yet to start.
tq_status_t SpawnChildAndWait(tq_job_t* job, void* user) {
  if (--*static_cast<uint32_t*>(user) == 0) return TQ_OK;
  const tq_job_spec_t spec = {
      .struct_size = sizeof spec, .run = SpawnChildAndWait, .user = user};
  tq_job_t* child = nullptr;
  tq_status_t status = tq_executor_spawn(tq_job_executor(job), &spec, &child);
  if (status == TQ_OK) status = tq_job_wait(child, TQ_FOREVER);
  tq_job_release(child);
  return status;
}

}  // namespace

void RunWaitChain(Executor& executor, uint32_t length, ChainStart start) {
  const uint64_t ended_before = executor.GetStats().ended;
  Counter release;
  executor.BlockAllThreads(release);
  std::vector<Job> jobs;
  tq_job_t* previous = nullptr;
  while (jobs.size() < length) {
    const bool is_urgent =
        start == ChainStart::kNewest && jobs.size() + 1 == length;
    const tq_job_spec_t spec = {.struct_size = sizeof spec,
                                .run = WaitForPreviousJob,
                                .user = previous,
                                .priority = is_urgent ? 1 : 0};
    EXPECT_OK(tq_executor_spawn(executor, &spec, &previous));
    jobs.emplace_back(previous);
  }
  release.Increment();
  // Each job returns the result of the one before.
  EXPECT_OK(jobs.back().Wait());
  // The blocking jobs use `release` until they end.
  WAIT_UNTIL(executor.GetStats().ended ==
             ended_before + tq_executor_threads(executor) + length);
}

void RunNestedParents(Executor& executor, uint32_t depth) {
  uint32_t remaining_count = depth;
  const Job root = executor.Spawn({.run = [&](tq_job_t* self) {
    return SpawnChildAndWait(self, &remaining_count);
  }});
  EXPECT_OK(root.Wait());
  EXPECT_EQ(remaining_count, 0U);
}

}  // namespace takeaway::test
