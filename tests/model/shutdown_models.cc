// Submits that race a drain, a discard or the scheduler's destructor.
#include <cstdint>

#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

MODEL(Shutdown, DrainRunsEveryAcceptedTask, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseConfig(1 + ChooseBelow(2)), 3);
  fixture.Start();
  Enqueuer* enqueuer = ChooseBool() ? &fixture.CreateEnqueuer() : nullptr;
  RunConcurrently({[&] {
                     fixture.scheduler().Shutdown(Phase::kDraining);
                     RequireOk(fixture.scheduler().Join(kNoTimeout));
                   },
                   [&] {
                     for (const uint32_t id : {0, 3, 4})
                       fixture.Submit(id, enqueuer);
                   }});
  fixture.RequireAllTasksEnded();
  Require(fixture.drop_count() == 0, "a drain drops nothing");
}

MODEL(Shutdown, DiscardRunsOrDropsEveryAcceptedTask, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseConfig(2), 7);
  if (ChooseBelow(4) != 0) fixture.Start();
  RequireOk(fixture.Submit(0));
  RunConcurrently({[&] {
                     fixture.scheduler().Shutdown(Phase::kDiscarding);
                     RequireOk(fixture.scheduler().Join(kNoTimeout));
                   },
                   [&] {
                     for (const uint32_t id : {7, 8}) fixture.Submit(id);
                   }});
  fixture.RequireAllTasksEnded();
}

MODEL(Shutdown, DiscardReleasesAttachedWorkers, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseConfig(2), 7);
  RequireOk(fixture.Submit(0));
  fixture.RunWithTwoWorkers([&] {
    fixture.Submit(7);
    fixture.scheduler().Shutdown(Phase::kDiscarding);
    RequireOk(fixture.scheduler().Join(kNoTimeout));
    fixture.RequireAllTasksEnded();
  });
}

// The task may run, and the destructor start, before Submit returns.
MODEL(Shutdown, DestructorWaitsForSubmitToReturn, SampleExecutions(3000)) {
  Latch task_ran;
  Fixture fixture(ChooseConfig(1),
                  [&](Worker&, uint32_t) { task_ran.CountDown(); });
  fixture.Start();
  RunConcurrently({[&] {
                     task_ran.Wait();
                     fixture.DestroyScheduler();
                   },
                   [&] { RequireOk(fixture.Submit(0)); }});
}

}  // namespace
}  // namespace takeaway::model
