// Wake-ups in whole schedulers. A lost wake-up is a deadlock or a livelock.
#include <array>
#include <cstdint>

#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

MODEL(Wakeup, EachSubmissionWakesThePool, SampleExecutions(2000)) {
  std::array<Latch, 3> task_ran;
  Fixture fixture(ChooseConfig(1 + ChooseBelow(2)),
                  [&](Worker&, uint32_t id) { task_ran[id].CountDown(); });
  fixture.Start();
  for (uint32_t id = 0; id < task_ran.size(); ++id) {
    RequireOk(fixture.Submit(id));
    task_ran[id].Wait();
  }
}

MODEL(Wakeup, BlockingSubmissionsGetAWorkerEach, SampleExecutions(2000)) {
  const uint32_t worker_count = ChooseWorkerCount();
  Latch barrier(worker_count);
  Fixture fixture(ChooseConfig(worker_count),
                  [&](Worker&, uint32_t) { barrier.ArriveAndWait(); });
  fixture.Start();
  for (uint32_t id = 0; id < worker_count; ++id) RequireOk(fixture.Submit(id));
  barrier.Wait();
}

MODEL(Wakeup, SubmissionThatRacesTheStartRuns, SampleExecutions(3000)) {
  Latch task_ran;
  Fixture fixture(ChooseConfig(1),
                  [&](Worker&, uint32_t) { task_ran.CountDown(); });
  RunConcurrently(
      {[&] { fixture.Start(); }, [&] { RequireOk(fixture.Submit(0)); }});
  task_ran.Wait();
}

MODEL(Wakeup, AttachedWorkersAreNotifiedOfEveryTask, SampleExecutions(3000)) {
  Latch barrier(2);
  const bool is_pushed = ChooseBool();
  Fixture fixture(ChooseConfig(2), [&](Worker& worker, uint32_t id) {
    if (is_pushed && id == 0) RequireOk(fixture.Push(worker, 1));
    barrier.ArriveAndWait();
  });
  fixture.RunWithTwoWorkers([&] {
    RequireOk(fixture.Submit(0));
    if (!is_pushed) RequireOk(fixture.Submit(1));
    barrier.Wait();
    fixture.scheduler().Shutdown(Phase::kDraining);
  });
}

MODEL(Wakeup, WorkerThatTimesOutForwardsItsWakeup, SampleExecutions(3000)) {
  Latch task_ran;
  Fixture fixture(ChooseConfig(2),
                  [&](Worker&, uint32_t) { task_ran.CountDown(); });
  RunConcurrently({[&] {
                     RequireOk(fixture.Submit(0));
                     task_ran.Wait();
                     fixture.scheduler().Shutdown(Phase::kDraining);
                   },
                   [&] {
                     Worker& worker = fixture.AttachWorker(0);
                     if (fixture.RunOneTask(worker, ChooseShortTimeout()) !=
                         Status::kTimedOut) {
                       worker.Pause();
                     }
                   },
                   [&] { fixture.RunUntilClosed(fixture.AttachWorker(1)); }});
}

}  // namespace
}  // namespace takeaway::model
