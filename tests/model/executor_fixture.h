// A whole executor, and jobs with a record of their runs and their end.
#ifndef TAKEAWAY_TESTS_MODEL_EXECUTOR_FIXTURE_H_
#define TAKEAWAY_TESTS_MODEL_EXECUTOR_FIXTURE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "core/executor/executor.h"
#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {

// More than the checker can start.
inline constexpr uint32_t kAmpleSpareCount = 8;

// For a component that only stores the reference. It refers to no object.
Executor& GetPlaceholderExecutor();

struct ExecutorOptions {
  uint32_t worker_count = 1 + ChooseBelow(2);
  uint32_t max_spare_thread_count = ChooseBelow(3);
  size_t capacity = 0;
  bool has_stack = true;  // enough to run a job inside a wait
};

class ExecutorFixture {
 public:
  explicit ExecutorFixture(const ExecutorOptions& options = {});

  Executor& executor() { return *executor_; }
  void DestroyExecutor() { executor_.reset(); }
  // Also requires that the statistics count no job as running or parked.
  void ShutDownAndJoin(Phase phase);

 private:
  WaitGraph wait_graph_;
  std::unique_ptr<Executor> executor_;
};

// It must outlive the executor's threads.
class TrackedJob {
 public:
  using Body = std::function<Status(Job&)>;

  explicit TrackedJob(Body body = [](Job&) { return Status::kOk; })
      : body_(std::move(body)) {}
  // Requires that the job has ended once if it was accepted, and otherwise not.
  ~TrackedJob();

  Status Spawn(Executor& executor, int64_t priority = ChooseBelow(2),
               CompletionQueue* completions = nullptr);
  // Unless it times out or is refused, also requires that the job's callbacks
  // happen before the return.
  Status Wait(Duration timeout = kNoTimeout);

  Job& job() const { return *Job::FromHandle(handle_); }
  uint32_t run_count() const { return run_count_; }
  bool has_ended() const { return end_count_ != 0; }

 private:
  static int32_t RunBody(tq_job* handle, void* user);
  static void RecordEnd(int32_t result, void* user);

  const Body body_;
  RaceCheck payload_;  // written by the spawner, each callback and the waiter
  tq_job* handle_ = nullptr;
  uint32_t run_count_ = 0;
  uint32_t end_count_ = 0;
};

// Bodies for a TrackedJob.
inline Status ParkForever(Job& /*job*/) { return Status::kPending; }
inline TrackedJob::Body ParkUntilSet(const Atomic<bool>& flag) {
  return [&flag](Job&) {
    return flag.Load(kRelaxed) ? Status::kOk : Status::kPending;
  };
}

// The flag is relaxed, so the wake alone must carry it to the next run.
inline void SetAndWake(Atomic<bool>& flag, Job& job) {
  flag.Store(true, kRelaxed);
  Executor::Wake(job);
}

}  // namespace takeaway::model

#endif  // TAKEAWAY_TESTS_MODEL_EXECUTOR_FIXTURE_H_
