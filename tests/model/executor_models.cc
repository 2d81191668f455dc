// Whole executors, of one worker or two, beside the threads that use them.
#include <cstdint>

#include "core/executor/completion_queue.h"
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

// The counter is relaxed, so the wake alone must carry it to the next run.
MODEL(Executor, RunFollowsEveryWake, SampleExecutions(1000)) {
  Atomic<uint32_t> event_count;
  TrackedJob tracked([&](Job&) {
    return event_count.Load(kRelaxed) == 2 ? Status::kOk : Status::kPending;
  });
  ExecutorFixture fixture;
  RequireOk(tracked.Spawn(fixture.executor()));
  const auto signal = [&] {
    event_count.FetchAdd(1, kRelaxed);
    Executor::Wake(tracked.job());
  };
  RunConcurrently({signal, signal});
  RequireOk(tracked.Wait());
  Require(tracked.run_count() <= 3, "each later run follows a wake");
}

MODEL(Executor, CancelEndsAJobAtAnyStage, SampleExecutions(1000)) {
  TrackedJob first(ParkForever);
  TrackedJob second(ParkForever);
  ExecutorFixture fixture;
  RequireOk(first.Spawn(fixture.executor()));
  RequireOk(second.Spawn(fixture.executor()));
  RunConcurrently({[&] { Executor::Cancel(first.job()); },
                   [&] {
                     Executor::Wake(first.job());
                     Executor::Cancel(second.job());
                   }});
  Require(first.Wait() == Status::kCancelled, "the first is cancelled");
  Require(second.Wait() == Status::kCancelled, "the second is cancelled");
  fixture.ShutDownAndJoin(Phase::kDraining);
}

MODEL(Executor, YieldingJobLetsAnotherRun, SampleExecutions(500)) {
  TrackedJob other;
  TrackedJob yielder([&](Job& job) {
    if (other.has_ended()) return Status::kOk;
    YieldCpu();
    Executor::Wake(job);
    return Status::kPending;
  });
  ExecutorFixture fixture;
  RequireOk(yielder.Spawn(fixture.executor()));
  RequireOk(other.Spawn(fixture.executor()));
  RequireOk(yielder.Wait());
}

// With no memory for its JobRef, a job runs straight from the inbox.
MODEL(Executor, AllocationFailureLosesNoWake, SampleExecutions(1000)) {
  Atomic<bool> is_ready;
  const auto body = [&](Job& job) {
    if (is_ready.Load(kRelaxed)) return Status::kOk;
    if (ChooseBool()) Executor::Wake(job);
    return Status::kPending;
  };
  TrackedJob first(body);
  TrackedJob second(body);
  ExecutorFixture fixture;
  RequireOk(first.Spawn(fixture.executor()));
  RequireOk(second.Spawn(fixture.executor()));
  InjectPageFailures();
  const auto finish = [&](TrackedJob& tracked) {
    Executor::Wake(tracked.job());
    SetAndWake(is_ready, tracked.job());
    RequireOk(tracked.Wait());
  };
  RunConcurrently({[&] { finish(first); }, [&] { finish(second); }});
}

MODEL(Executor, SpawnThatRacesShutdownEndsOrIsRefused, SampleExecutions(1000)) {
  const Phase phase = ChooseBool() ? Phase::kDraining : Phase::kDiscarding;
  TrackedJob child;
  TrackedJob parent([&](Job& job) {
    Require(child.Spawn(GetExecutor(job)) == Status::kOk ||
                phase == Phase::kDiscarding,
            "only a discard refuses a child");
    return Status::kOk;
  });
  TrackedJob parker(ParkForever);
  ExecutorFixture fixture({.capacity = ChooseBelow(2)});
  RunConcurrently({[&] { fixture.ShutDownAndJoin(phase); },
                   [&] {
                     parent.Spawn(fixture.executor());
                     if (phase == Phase::kDiscarding)
                       parker.Spawn(fixture.executor());
                   }});
}

MODEL(Executor, DrainWaitsForAParkedJob, SampleExecutions(700)) {
  Atomic<bool> is_ready;
  TrackedJob tracked(ParkUntilSet(is_ready));
  ExecutorFixture fixture;
  RequireOk(tracked.Spawn(fixture.executor()));
  RunConcurrently({[&] {
                     fixture.ShutDownAndJoin(Phase::kDraining);
                     Require(tracked.has_ended(), "the job precedes the join");
                   },
                   [&] { SetAndWake(is_ready, tracked.job()); }});
  RequireOk(tracked.Wait());
}

// The discard races the first job's return, and the second job's start.
MODEL(Executor, DiscardReachesAJobAtAnyStage, SampleExecutions(1500)) {
  Latch started;
  TrackedJob suspender([&](Job& job) {
    if (suspender.run_count() > 1) return Status::kPending;
    started.CountDown();
    if (ChooseBool()) Executor::Wake(job);
    return Status::kPending;
  });
  TrackedJob poller([](Job& job) {
    while (!job.state().is_cancelled) YieldCpu();
    return Status::kCancelled;
  });
  ExecutorFixture fixture;
  RequireOk(suspender.Spawn(fixture.executor(), /*priority=*/1));
  RequireOk(poller.Spawn(fixture.executor(), /*priority=*/0));
  if (ChooseBool()) started.Wait();
  fixture.ShutDownAndJoin(Phase::kDiscarding);
  Require(suspender.Wait(0ns) == Status::kCancelled &&
              poller.Wait(0ns) == Status::kCancelled,
          "both jobs are cancelled");
}

MODEL(Executor, HandleOutlivesItsExecutor, SampleExecutions(1500)) {
  TrackedJob tracked(ParkForever);
  ExecutorFixture fixture;
  RequireOk(tracked.Spawn(fixture.executor()));
  RunConcurrently({[&] {
                     if (ChooseBool()) YieldCpu();
                     fixture.DestroyExecutor();
                   },
                   [&] {
                     Executor::Wake(tracked.job());
                     if (ChooseBool()) Executor::Cancel(tracked.job());
                     Require(tracked.Wait() == Status::kCancelled,
                             "the job is cancelled");
                   }});
}

// Spawn may still be notifying the workers when its job has ended.
MODEL(Executor, MayBeDestroyedOnceAJobHasRun, SampleExecutions(1000)) {
  AutoResetEvent has_run;
  TrackedJob tracked([&](Job&) {
    has_run.Set();
    return Status::kOk;
  });
  ExecutorFixture fixture({.worker_count = 1});
  RunConcurrently({[&] {
                     has_run.Wait();
                     fixture.DestroyExecutor();
                   },
                   [&] { RequireOk(tracked.Spawn(fixture.executor())); }});
}

MODEL(Executor, CompletionsReachTheEventLoop, SampleExecutions(500)) {
  TrackedJob first;
  TrackedJob second;
  ExecutorFixture fixture;
  const auto completions = RequireValue(CompletionQueue::Create());
  for (TrackedJob* tracked : {&first, &second}) {
    RequireOk(
        tracked->Spawn(fixture.executor(), /*priority=*/0, completions.get()));
  }
  while (!first.has_ended() || !second.has_ended()) {
    WaitUntilReadable();
    completions->Dispatch(1 + ChooseBelow(2));
  }
  Require(completions->Close(), "the queue may be destroyed at once");
}

}  // namespace
}  // namespace takeaway::model
