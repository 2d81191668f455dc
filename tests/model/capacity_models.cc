// CapacityLimiter, in isolation and in whole schedulers.
#include <array>
#include <cstdint>

#include "core/scheduler/capacity_limiter.h"
#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

MODEL(Capacity, FreedCapacityWakesAWaiter, SearchExhaustively(3)) {
  CapacityLimiter limiter(1);
  limiter.AdjustCount(1);
  RunConcurrently({[&] {
                     Require(limiter.Reserve(1, kNoTimeout) == Status::kOk,
                             "Reserve returns kOk");
                   },
                   [&] { limiter.AdjustCount(-1); }});
}

MODEL(Capacity, WaitersReserveInTurnUntilClosed, SampleExecutions(10'000)) {
  CapacityLimiter limiter(1);
  const bool is_closing = ChooseBool();
  int holder_count = 0;
  const auto reserve_and_release = [&] {
    if (limiter.Reserve(1, kNoTimeout) != Status::kOk) {
      Require(is_closing, "only a close ends the wait");
      return;
    }
    Require(++holder_count == 1, "the capacity is not exceeded");
    YieldCpu();
    --holder_count;
    if (!is_closing) limiter.AdjustCount(-1);
  };
  RunConcurrently({reserve_and_release, reserve_and_release, [&] {
                     is_closing ? limiter.Close() : reserve_and_release();
                   }});
}

MODEL(Capacity, EveryBlockedSubmitterIsAdmitted, SampleExecutions(1500)) {
  SchedulerConfig config = ChooseConfig(1 + ChooseBelow(2));
  config.capacity = 1 + ChooseBelow(2);
  TreeFixture fixture(config, 3);
  fixture.Start();
  const auto submit_tasks = [&](std::array<uint32_t, 3> ids) {
    for (const uint32_t id : ids) RequireOk(fixture.Submit(id));
  };
  RunConcurrently(
      {[&] { submit_tasks({0, 3, 4}); }, [&] { submit_tasks({5, 6, 7}); }});
  RequireOk(fixture.scheduler().WaitIdle(kNoTimeout));
  fixture.RequireAllTasksEnded();
}

MODEL(Capacity, ShutdownReleasesABlockedSubmitter, SampleExecutions(2000)) {
  SchedulerConfig config = ChooseConfig(1);
  config.capacity = 1;
  Fixture fixture(config);
  RequireOk(fixture.Submit(0));
  RunConcurrently({[&] {
                     Require(fixture.Submit(1) == Status::kClosed,
                             "Submit returns kClosed");
                   },
                   [&] { fixture.scheduler().Shutdown(Phase::kDraining); }});
}

}  // namespace
}  // namespace takeaway::model
