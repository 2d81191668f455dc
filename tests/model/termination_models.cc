// TerminationDetector in isolation, and the close of a one-shot scheduler.
#include <array>
#include <cstdint>
#include <tuple>
#include <utility>

#include "core/scheduler/termination_detector.h"
#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

// A detector with no workers, so no Wakeup needs delivery.
class DetectorFixture {
 public:
  DetectorFixture() { std::ignore = detector_.Resume(); }

  TerminationDetector* operator->() { return &detector_; }

 private:
  RunState run_state_;
  TerminationDetector detector_{run_state_, /*worker_count=*/1,
                                /*is_oneshot=*/false};
};

MODEL(Termination, IdleReportFollowsEveryTokenHolder, SearchExhaustively(2)) {
  DetectorFixture detector;
  std::array<RaceCheck, 2> results;
  std::array tokens = {detector->TryAcquire(), detector->TryAcquire()};
  const auto finish_work = [&](uint32_t index) {
    results[index].RecordAccess();
    std::ignore = detector->Release(std::move(tokens[index]));
  };
  RunConcurrently({[&] {
                     TerminationDetector::IdleWaiter waiter;
                     detector->AddIdleWaiter(waiter);
                     std::ignore = detector->CheckIdle();
                     RequireOk(detector->WaitIdle(waiter, kNoDeadline));
                     for (RaceCheck& result : results) result.RecordAccess();
                   },
                   [&] { finish_work(0); }, [&] { finish_work(1); }});
}

MODEL(Termination, TokenAndCloseExcludeEachOther, SearchExhaustively(3)) {
  DetectorFixture detector;
  RunConcurrently(
      {[&] {
         detector->AdvancePhase(Phase::kDraining);
         std::ignore = detector->CheckIdle();
         RequireOk(detector->WaitClosed(kNoDeadline, Phase::kDraining));
       },
       [&] {
         WorkToken token = detector->TryAcquire();
         if (!token) return;
         Require(!detector->is_closed(), "it is open while a token exists");
         std::ignore = detector->Release(std::move(token));
       }});
}

MODEL(OneShot, ClosesOnlyAfterItsLastTaskAndEnqueuer, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseOneShotConfig(2), 5);
  Enqueuer& enqueuer = fixture.CreateEnqueuer();
  fixture.RunWithTwoWorkers([&] {
    RequireOk(fixture.Submit(5, &enqueuer));
    RequireOk(fixture.Submit(0, &enqueuer));
    fixture.DestroyEnqueuer(enqueuer);
    RequireOk(fixture.scheduler().Join(kNoTimeout));
    fixture.RequireAllTasksEnded();
    Require(fixture.run_count() == 6, "every task ran");
  });
}

MODEL(OneShot, WaitsForTheFirstTakeOfEachWorker, SampleExecutions(2000)) {
  TreeFixture fixture(ChooseOneShotConfig(2), 3);
  const auto run_worker = [&](uint32_t index, uint32_t task_id) {
    Worker& worker = fixture.AttachWorker(index);
    RequireOk(fixture.Push(worker, task_id));
    fixture.RunUntilClosed(worker);
    Require(fixture.run_count() == 4, "every task ran before the close");
  };
  RunConcurrently({[&] { run_worker(0, 0); }, [&] { run_worker(1, 3); }});
}

MODEL(OneShot, SubmitThatRacesTheCloseRunsOrIsRefused, SampleExecutions(3000)) {
  Fixture fixture(ChooseOneShotConfig(1 + ChooseBelow(2)));
  RequireOk(fixture.Submit(0));
  RunConcurrently({[&] { RequireOk(fixture.scheduler().Run()); },
                   [&] {
                     fixture.Submit(1);
                     fixture.Submit(2);
                   }});
  fixture.RequireAllTasksEnded();
}

}  // namespace
}  // namespace takeaway::model
