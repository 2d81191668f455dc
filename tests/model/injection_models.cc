// The injection queue and its producer queues, in whole schedulers.
#include <array>
#include <cstdint>

#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

MODEL(Injection, EveryTaskRunsWithNoFlush, SampleExecutions(2000)) {
  Latch tasks_ran(8);
  Fixture fixture(ChooseConfig(1 + ChooseBelow(2)),
                  [&](Worker&, uint32_t) { tasks_ran.CountDown(); });
  fixture.Start();
  const auto produce_tasks = [&](uint32_t first_id) {
    Enqueuer* enqueuer =
        ChooseBelow(4) != 0 ? &fixture.CreateEnqueuer() : nullptr;
    for (uint32_t id = first_id; id < first_id + 4; ++id) {
      RequireOk(fixture.Submit(id, enqueuer));
    }
    if (enqueuer != nullptr && ChooseBool()) fixture.DestroyEnqueuer(*enqueuer);
  };
  RunConcurrently({[&] { produce_tasks(0); }, [&] { produce_tasks(4); }});
  tasks_ran.Wait();
}

MODEL(Injection, FifoKeepsEachProducersOrder, SampleExecutions(2000)) {
  SchedulerConfig config = ChooseConfig(1);
  config.format.ordering = Ordering::kFifo;
  config.group_offset.reset();
  std::array<uint32_t, 2> next_id = {0, 4};
  Fixture fixture(config, [&](Worker&, uint32_t id) {
    Require(id == next_id[id / 4]++, "a producer's tasks run in order");
  });
  fixture.Start();
  const auto produce_tasks = [&](uint32_t first_id) {
    Enqueuer& enqueuer = fixture.CreateEnqueuer();
    for (uint32_t id = first_id; id < first_id + 4; ++id) {
      RequireOk(fixture.Submit(id, &enqueuer));
    }
  };
  RunConcurrently({[&] { produce_tasks(0); }, [&] { produce_tasks(4); }});
  RequireOk(fixture.scheduler().WaitIdle(kNoTimeout));
  fixture.RequireAllTasksEnded();
}

// The stream is long enough for the producer queue to open its tail.
MODEL(Injection, TailOfAStreamReachesTheWorkers, SampleExecutions(4000)) {
  const uint32_t task_count = 8 + ChooseBelow(8);
  Latch tasks_ran(task_count);
  uint32_t next_id = 0;
  const SchedulerConfig config = ChooseConfig(1 + ChooseBelow(2));
  Fixture fixture(config, [&](Worker&, uint32_t id) {
    Require(config.worker_count > 1 || config.group_offset ||
                config.format.ordering != Ordering::kFifo || id == next_id++,
            "a producer's tasks run in order");
    tasks_ran.CountDown();
  });
  Enqueuer& enqueuer = fixture.CreateEnqueuer();
  for (uint32_t id = 0; id < task_count; ++id) {
    if (id == 2) fixture.Start();
    RequireOk(fixture.Submit(id, &enqueuer));
  }
  if (ChooseBool()) fixture.DestroyEnqueuer(enqueuer);
  tasks_ran.Wait();
}

MODEL(Injection, StreamThatRacesShutdownLosesNoTask, SampleExecutions(3000)) {
  Latch streaming;
  Fixture fixture(ChooseConfig(1 + ChooseBelow(2)), [&](Worker&, uint32_t id) {
    if (id == 0) streaming.CountDown();
  });
  Enqueuer& enqueuer = fixture.CreateEnqueuer();
  for (const uint32_t id : {0, 1}) RequireOk(fixture.Submit(id, &enqueuer));
  fixture.Start();
  RunConcurrently({[&] {
                     streaming.Wait();
                     fixture.scheduler().Shutdown(
                         ChooseBool() ? Phase::kDraining : Phase::kDiscarding);
                     RequireOk(fixture.scheduler().Join(kNoTimeout));
                   },
                   [&] {
                     for (uint32_t id = 2; id < Fixture::kMaxTaskCount; ++id) {
                       fixture.Submit(id, &enqueuer);
                     }
                   }});
  fixture.RequireAllTasksEnded();
}

}  // namespace
}  // namespace takeaway::model
