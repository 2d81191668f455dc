// A job's state machine alone, where no scheduler's fence orders memory.
#include <cstdint>
#include <optional>

#include "core/executor/job.h"
#include "core/executor/job_allocator.h"
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

// Its only reference is never released, so it needs no slab.
Job MakeJobAt(Stage stage) {
  JobState state;
  state.stage = stage;
  return {/*slot_index=*/0, {}, state, /*reference_count=*/1};
}

void EndJob(Job& job) {
  job.BeginEnd(Status::kOk, /*has_callback=*/true);
  job.FinishEnd(Status::kOk);
}

MODEL(Job, WakeThatRacesTheParkQueuesItOnce, SearchExhaustively(2)) {
  Job job = MakeJobAt(Stage::kRunning);
  int schedule_count = 0;
  const auto wake = [&] {
    if (job.Wake()) ++schedule_count;
  };
  RunConcurrently({[&] {
                     if (job.Suspend().stage == Stage::kQueued)
                       ++schedule_count;
                   },
                   wake, wake});
  Require(schedule_count == 1 && job.TryClaim(/*epoch=*/1),
          "the job is queued once, in the next epoch");
}

MODEL(Job, CancelThatRacesTheParkIsNotLost, SearchExhaustively(2)) {
  Job job = MakeJobAt(Stage::kRunning);
  int resume_count = 0;
  RunConcurrently({[&] {
                     if (job.Suspend().stage != Stage::kParked) ++resume_count;
                   },
                   [&] {
                     const std::optional<JobState> previous = job.Cancel();
                     if (previous && previous->stage == Stage::kParked)
                       ++resume_count;
                   },
                   [&] {
                     if (ChooseBool() && job.Wake()) ++resume_count;
                   }});
  Require(resume_count == 1 && job.state().is_cancelled,
          "exactly one thread continues the cancelled job");
}

MODEL(Job, NextRunSeesThePrevious, SearchExhaustively(2)) {
  Job job = MakeJobAt(Stage::kRunning);
  RaceCheck payload;
  const auto run_again = [&] {
    job.Wake();
    if (job.TryClaim()) payload.RecordAccess();
  };
  RunConcurrently({[&] {
                     payload.RecordAccess();
                     job.Suspend();
                   },
                   run_again, run_again});
}

MODEL(Job, EarlierEpochCannotClaimIt, SearchExhaustively(3)) {
  Job job = MakeJobAt(Stage::kQueued);
  int claim_count = 0;
  RunConcurrently({[&] {
                     if (!job.TryClaim()) return;
                     ++claim_count;
                     job.Wake();
                     job.Suspend();
                   },
                   [&] {
                     if (job.TryClaim(/*epoch=*/0)) ++claim_count;
                   }});
  Require(claim_count == 1, "one thread claims the job in epoch 0");
}

MODEL(Job, PinDelaysTheEnd, SearchExhaustively(3)) {
  Job job = MakeJobAt(Stage::kParked);
  RaceCheck executor;
  const bool cancels = ChooseBool();
  RunConcurrently({[&] {
                     if (!job.TryClaim()) return;
                     job.BeginEnd(Status::kOk, /*has_callback=*/false);
                     executor.RecordAccess();  // as its destructor would
                   },
                   [&] {
                     Require((cancels ? job.Cancel() : job.Wake()).has_value(),
                             "the parked job is queued");
                     executor.RecordAccess();
                     job.Unpin();
                   }});
}

MODEL(Job, BothKindsOfSleeperSeeTheEnd, SearchExhaustively(2)) {
  Job job = MakeJobAt(Stage::kRunning);
  RaceCheck payload;
  RunConcurrently({[&] {
                     payload.RecordAccess();
                     EndJob(job);
                   },
                   [&] {
                     for (JobState state = job.state();
                          state.stage != Stage::kEnded; state = job.state()) {
                       job.WaitForChange(state, kNoDeadline);
                     }
                   },
                   [&] {
                     job.WaitForEnd(kNoDeadline);
                     payload.RecordAccess();
                   }});
}

// The change also clears the flag of the thread that waits for the end.
MODEL(Job, ParkOrWakeEndsAWaitForChange, SearchExhaustively(2)) {
  Job job = MakeJobAt(ChooseBool() ? Stage::kRunning : Stage::kParked);
  const JobState initial = job.state();
  RunConcurrently({[&] {
                     job.WaitForChange(initial, kNoDeadline);
                     job.FinishEnd(Status::kOk);
                   },
                   [&] {
                     if (initial.stage == Stage::kRunning) {
                       job.Suspend();
                     } else {
                       job.Wake();
                     }
                   },
                   [&] { job.WaitForEnd(kNoDeadline); }});
}

MODEL(Job, LastReferenceDestroysIt, SampleExecutions(500)) {
  JobAllocator allocator(GetPlaceholderExecutor());
  Job* const job =
      allocator.CreateJob(nullptr, {}, JobState(), /*reference_count=*/3);
  const auto release = [&] {
    Require(!job->has_ended(), "the job is intact");
    job->Release();
  };
  RunConcurrently({release, release, release});
}

}  // namespace
}  // namespace takeaway::model
