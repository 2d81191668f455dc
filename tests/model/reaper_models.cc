// Cancelled jobs on an executor whose only worker is inside a job.
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

// The first cancel races the start of `blocker`, and the second races the
// reaper's exit, which may still be occupying the only spare thread.
MODEL(Reaper, EndsJobsWhileTheWorkerIsBlocked, SampleExecutions(1500)) {
  Latch both_ended;
  TrackedJob first(ParkForever);
  TrackedJob second(ParkForever);
  TrackedJob blocker([&](Job&) {
    both_ended.Wait();
    return Status::kOk;
  });
  ExecutorFixture fixture(
      {.worker_count = 1, .max_spare_thread_count = 1 + ChooseBelow(2)});
  for (TrackedJob* tracked : {&first, &second, &blocker})
    RequireOk(tracked->Spawn(fixture.executor()));
  for (TrackedJob* tracked : {&first, &second}) {
    Executor::Cancel(tracked->job());
    Require(tracked->Wait() == Status::kCancelled, "the job is cancelled");
  }
  both_ended.CountDown();
}

}  // namespace
}  // namespace takeaway::model
