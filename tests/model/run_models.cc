// The end of a run, and the lifetime of its cancellation and cutoff.
#include <cstdint>

#include "core/scheduler/run_state.h"
#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

MODEL(RunState, CutoffIsPublishedWithItsRank, SearchExhaustively(3)) {
  RunState run_state;
  RunConcurrently({[&] { run_state.TightenCutoff(7); },
                   [&] {
                     Require(run_state.cutoff().value_or(7) == 7,
                             "a visible cutoff is 7");
                   }});
}

// Each worker makes a few random calls. None takes again once every task has
// started, so no later take can release a token that was leaked.
MODEL(Run, SchedulerIsIdleOnceEveryWorkerPauses, SampleExecutions(5000)) {
  SchedulerConfig config = ChooseConfig(ChooseWorkerCount());
  config.batch_size = ChooseBelow(3);
  config.capacity = ChooseBool() ? 0 : Fixture::kMaxTaskCount;
  uint32_t attached_count = config.worker_count;
  uint32_t created_count = 0;
  uint32_t started_count = 0;
  Fixture fixture(config, [&](Worker&, uint32_t) { ++started_count; });
  const auto run_worker = [&](uint32_t index) {
    if (index == config.worker_count) return;
    Worker& worker = fixture.AttachWorker(index);
    Enqueuer* enqueuer = ChooseBool() ? &fixture.CreateEnqueuer() : nullptr;
    for (uint32_t call_count = ChooseBelow(6); call_count > 0; --call_count) {
      const uint32_t call = ChooseBelow(8);
      if (call < 3) {
        RequireOk(fixture.Push(worker, created_count++));
      } else if (call < 5) {
        RequireOk(fixture.Submit(created_count++, enqueuer));
      } else if (call < 7) {
        fixture.RunOneTask(worker, ChooseShortTimeout());
      } else {
        worker.Pause();
      }
    }
    // Worker 0 stops last, and runs the tasks that the others leave.
    while (index == 0 &&
           (started_count < created_count || attached_count > 1)) {
      if (started_count < created_count)
        fixture.RunOneTask(worker, ChooseShortTimeout());
      YieldCpu();
    }
    ChooseBool() ? worker.Pause() : worker.Detach();
    --attached_count;
  };
  RunConcurrently(
      {[&] { run_worker(0); }, [&] { run_worker(1); }, [&] { run_worker(2); }});
  RequireOk(fixture.scheduler().WaitIdle(kNoTimeout));
  fixture.RequireAllTasksEnded();
}

MODEL(Run, SubmitThatRacesTheEndWaitsForTheNextRun, SampleExecutions(2000)) {
  Fixture fixture(ChooseConfig(2));
  RequireOk(fixture.Submit(0));
  RunConcurrently({[&] { RequireOk(fixture.scheduler().Run()); },
                   [&] { RequireOk(fixture.Submit(1)); }});
  RequireOk(fixture.scheduler().Run());
  fixture.RequireAllTasksEnded();
}

MODEL(Run, CancelOrCutoffEndsWithItsRun, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseConfig(2), 7);
  if (ChooseBool()) fixture.Start();
  const auto finish_run = [&] {
    const Status status = fixture.scheduler().Run();
    return status == Status::kInvalid ? fixture.scheduler().WaitIdle(kNoTimeout)
                                      : status;
  };
  RequireOk(fixture.Submit(0));
  RunConcurrently(
      {[&] { finish_run(); },
       [&] {
         Task cutoff = {2, 0};
         if (fixture.scheduler().SetCutoff(cutoff.bytes()) != Status::kOk ||
             ChooseBool()) {
           RequireOk(fixture.scheduler().Cancel(Status::kCancelled));
         }
       }});
  fixture.RequireAllTasksEnded();
  finish_run();  // clears a cancel or cutoff that followed the first run

  const uint32_t drop_count = fixture.drop_count();
  RequireOk(fixture.Submit(7));
  RequireOk(finish_run());
  Require(fixture.drop_count() == drop_count, "the next run drops nothing");
}

MODEL(Run, SubmitThatRacesACancelledReportEnds, SampleExecutions(3000)) {
  Fixture fixture(ChooseConfig(1));
  fixture.Start();
  RequireOk(fixture.scheduler().Cancel(Status::kCancelled));
  RunConcurrently({[&] { fixture.scheduler().WaitIdle(kNoTimeout); },
                   [&] { RequireOk(fixture.Submit(0)); }});
  RequireOk(fixture.scheduler().WaitIdle(kNoTimeout));
  fixture.RequireAllTasksEnded();
}

}  // namespace
}  // namespace takeaway::model
