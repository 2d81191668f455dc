// Steals and forced steals in whole schedulers. Where tasks wait for each
// other, a starved task is a deadlock or a livelock.
#include <array>
#include <cstdint>

#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

MODEL(Steal, TreeRunsEachTaskOnce, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseConfig(ChooseWorkerCount()), 11);
  RequireOk(fixture.Submit(0));
  RequireOk(fixture.scheduler().Run());
  fixture.RequireAllTasksEnded();
  Require(fixture.run_count() == 11, "the whole tree ran");
}

MODEL(Steal, OverflowIsSharedWithoutLoss, SampleExecutions(1000)) {
  Fixture fixture(ChooseConfig(ChooseWorkerCount()),
                  [&](Worker& worker, uint32_t id) {
                    for (uint32_t child = 1; id == 0 && child < 14; ++child) {
                      RequireOk(fixture.Push(worker, child));
                    }
                  });
  RequireOk(fixture.Submit(0));
  RequireOk(fixture.scheduler().Run());
  fixture.RequireAllTasksEnded();
}

MODEL(Steal, AllocationFailureLosesNoAcceptedTask, SampleExecutions(3000)) {
  TreeFixture fixture(ChooseConfig(ChooseWorkerCount()), 15);
  RequireOk(fixture.Submit(0));
  InjectPageFailures();
  fixture.scheduler().Run();
  fixture.RequireAllTasksEnded();
}

// Each task pushes the next and waits for the last, so every worker is needed:
// a stall monitor that steals a task must wake its successor.
MODEL(ForcedSteal, ChainOfBlockedTasksGetsEveryWorker, SampleExecutions(3000)) {
  const uint32_t worker_count = ChooseWorkerCount();
  Latch barrier(worker_count);
  Fixture fixture(ChooseConfig(worker_count), [&](Worker& worker, uint32_t id) {
    if (id + 1 < worker_count) RequireOk(fixture.Push(worker, id + 1));
    barrier.ArriveAndWait();
  });
  RequireOk(fixture.Submit(0));
  RequireOk(fixture.scheduler().Run());
}

MODEL(ForcedSteal, ChildrenOfABlockedTaskGetAWorkerEach,
      SampleExecutions(2000)) {
  Latch barrier(3);
  Fixture fixture(ChooseConfig(3), [&](Worker& worker, uint32_t id) {
    fixture.PushChildren(worker, id, 3);
    barrier.ArriveAndWait();
  });
  RequireOk(fixture.Submit(0));
  RequireOk(fixture.scheduler().Run());
}

MODEL(ForcedSteal, OwnerPushesDuringTheSteal, SampleExecutions(2000)) {
  std::array<Latch, 4> started;
  Fixture fixture(ChooseOneShotConfig(2), [&](Worker& worker, uint32_t id) {
    started[id].CountDown();
    for (uint32_t child = 1; id == 0 && child < started.size(); ++child) {
      RequireOk(fixture.Push(worker, child));
      if (ChooseBool()) started[child].Wait();
    }
  });
  RequireOk(fixture.Submit(0));
  fixture.RunWithTwoWorkers([] {});
}

MODEL(ForcedSteal, TasksOfAPausedWorkerAreStolen, SampleExecutions(2000)) {
  Latch tasks_ran(3);
  Fixture fixture(ChooseConfig(3),
                  [&](Worker&, uint32_t) { tasks_ran.CountDown(); });
  fixture.RunWithTwoWorkers([&] {
    Worker& worker = fixture.AttachWorker(2);
    RequireOk(fixture.Push(worker, 0));
    RequireOk(fixture.Push(worker, 1));
    if (ChooseBool()) fixture.RunOneTask(worker, Duration(ChooseBelow(2)));
    worker.Pause();
    RequireOk(fixture.Push(worker, 2));
    if (ChooseBool()) worker.Detach();
    tasks_ran.Wait();
    fixture.scheduler().Shutdown(Phase::kDraining);
  });
}

// Worker 1 runs an endless chain of low-priority tasks, and is never idle.
MODEL(ForcedSteal, BusyThiefTakesAHigherPriorityTask, SampleExecutions(2000)) {
  SchedulerConfig config = ChooseConfig(2);
  if (!config.format.has_priorities()) config.format.ordering = Ordering::kKey;
  Fixture fixture(config);
  RunConcurrently({[&] {
                     Worker& worker = fixture.AttachWorker(0);
                     RequireOk(fixture.Push(worker, 0));
                     if (ChooseBool()) {
                       fixture.RunOneTask(worker, 0ns);
                       RequireOk(fixture.Push(worker, 1));
                     } else {
                       RequireOk(fixture.Push(worker, 1));
                       fixture.RunOneTask(worker, 0ns);
                     }
                     if (ChooseBool()) worker.Pause();
                   },
                   [&] {
                     Worker& worker = fixture.AttachWorker(1);
                     while (fixture.run_count() < 2) {
                       fixture.PushUntracked(worker);
                       fixture.RunOneTask(worker, 0ns);
                     }
                   }});
}

}  // namespace
}  // namespace takeaway::model
