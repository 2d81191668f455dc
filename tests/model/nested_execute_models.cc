// A task that calls Worker::Execute, to run other tasks while it waits.
#include <cstdint>

#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

// What the waiting task's `is_done` reads.
class Completion {
 public:
  static constexpr uint32_t kWakeTaskId = Fixture::kMaxTaskCount - 1;

  bool is_done() const { return is_done_.Load(kAcquire); }

  // The first task of a new enqueuer always wakes its preferred worker.
  void SetAndWakeWorker(Fixture& fixture, uint32_t worker_index) {
    is_done_.Store(true, kRelease);
    RequireOk(
        fixture.Submit(kWakeTaskId, &fixture.CreateEnqueuer(worker_index)));
  }

 private:
  Atomic<bool> is_done_;
};

// Task 0 pushes tasks 1 to 6. One of those pushes tasks 7 to 9, waits for them,
// and then pushes task 10. Its siblings may be in its batch or its span.
MODEL(NestedExecute, ForkJoinRunsEachTaskOnce, SampleExecutions(2000)) {
  const uint32_t parent_id = 1 + ChooseBelow(6);
  uint32_t parent_worker_index = 0;
  uint32_t pending_child_count = 3;
  Completion completion;
  Fixture fixture(
      ChooseConfig(1 + ChooseBelow(2)),
      [&](Worker& worker, uint32_t id) {
        const auto push_range = [&](uint32_t first_id, uint32_t last_id) {
          for (uint32_t child = first_id; child <= last_id; ++child) {
            RequireOk(fixture.Push(worker, child));
          }
        };
        if (id == 0) {
          push_range(1, 6);
        } else if (id == parent_id) {
          parent_worker_index = worker.index();
          push_range(7, 9);
          worker.Execute([&] { return completion.is_done(); });
          Require(pending_child_count == 0, "Execute returns after is_done");
          Require(worker.is_executing(), "the outer Execute is still active");
          push_range(10, 10);
        } else if (id >= 7 && id <= 9 && --pending_child_count == 0) {
          completion.SetAndWakeWorker(fixture, parent_worker_index);
        }
      },
      /*uses_spans=*/ChooseBool());
  RequireOk(fixture.Submit(0));
  RequireOk(fixture.scheduler().Run());
  fixture.RequireAllTasksEnded();
  Require(fixture.run_count() == 12, "every task ran");
  Require(fixture.scheduler().GetStats(kAnyWorker).run == 12,
          "QueueStats::run counts each task once");
}

// The nested loop finds no task, and releases the worker's own token.
MODEL(NestedExecute, SchedulerIsNotIdleDuringTheOuterTask,
      SampleExecutions(2000)) {
  Latch started;
  uint32_t worker_index = 0;
  Completion completion;
  Fixture fixture(ChooseConfig(1 + ChooseBelow(2)),
                  [&](Worker& worker, uint32_t id) {
                    if (id != 0) return;
                    worker_index = worker.index();
                    started.CountDown();
                    worker.Execute([&] { return completion.is_done(); });
                    YieldCpu();
                    if (ChooseBool()) RequireOk(fixture.Push(worker, 1));
                  });
  fixture.Start();
  RequireOk(fixture.Submit(0));
  started.Wait();
  Require(fixture.scheduler().WaitIdle(100ns) == Status::kTimedOut,
          "WaitIdle times out while task 0 waits");
  completion.SetAndWakeWorker(fixture, worker_index);
  RequireOk(fixture.scheduler().WaitIdle(kNoTimeout));
  fixture.RequireAllTasksEnded();
}

}  // namespace
}  // namespace takeaway::model
