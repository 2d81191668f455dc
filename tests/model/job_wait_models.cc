// Waits inside jobs, and the hand-over of a worker between threads.
#include <array>
#include <cstdint>
#include <optional>
#include <utility>

#include "core/sync/mutex.h"
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

// Waits with no timeout, or repeats a wait that has one.
Status WaitWithAnyTimeout(TrackedJob& tracked) {
  const Duration timeout = ChooseBool() ? kNoTimeout : 1000ns;
  Status status = Status::kTimedOut;
  while (status == Status::kTimedOut) status = tracked.Wait(timeout);
  return status;
}

// Lets the executor's threads take any number of steps.
void YieldRandomly() {
  for (uint32_t count = ChooseBelow(64); count > 0; --count) YieldCpu();
}

// Any options under which some thread can run a child.
ExecutorOptions ChooseWaitOptions() {
  ExecutorOptions options;
  options.has_stack =
      (options.worker_count == 1 && options.max_spare_thread_count == 0) ||
      ChooseBool();
  return options;
}

// `successor` requires that the worker has an owner again.
MODEL(JobWait, ChildEndsYieldsOrParks, SampleExecutions(2000)) {
  enum Behavior : uint8_t { kEnd, kYield, kPark };
  const uint32_t behavior = ChooseBelow(3);
  const ExecutorOptions options = ChooseWaitOptions();
  AutoResetEvent child_started;
  Atomic<bool> is_ready;
  TrackedJob child([&](Job& job) {
    Require(options.has_stack ||
                ExecutorThread::GetCurrent()->frame()->outer == nullptr,
            "no job runs inline without stack");
    child_started.Set();
    if (behavior == kPark) return ParkUntilSet(is_ready)(job);
    if (behavior == kEnd || child.run_count() == 4) return Status::kOk;
    Executor::Wake(job);
    return Status::kPending;
  });
  TrackedJob successor;
  TrackedJob parent([&](Job& job) {
    RequireOk(child.Spawn(GetExecutor(job)));
    // Repeated waits could use up the checker's threads, which leaves only the
    // waiter's stack.
    RequireOk(options.has_stack ? WaitWithAnyTimeout(child) : child.Wait());
    return successor.Spawn(GetExecutor(job));
  });
  ExecutorFixture fixture(options);
  RequireOk(parent.Spawn(fixture.executor()));
  if (behavior == kPark) {
    child_started.Wait();
    SetAndWake(is_ready, child.job());
  }
  if (ChooseBool()) {
    RequireOk(parent.Wait());
    RequireOk(successor.Wait());
  }
  fixture.ShutDownAndJoin(Phase::kDraining);
}

MODEL(JobWait, TimesOutWhileTheChildIsBlocked, SampleExecutions(500)) {
  Latch timed_out;
  TrackedJob child([&](Job&) {
    timed_out.Wait();
    return Status::kOk;
  });
  TrackedJob parent([&](Job& job) {
    RequireOk(child.Spawn(GetExecutor(job)));
    Require(child.Wait(200ns) == Status::kTimedOut, "the wait times out");
    timed_out.CountDown();
    return Status::kOk;
  });
  ExecutorFixture fixture({.max_spare_thread_count = 1});
  RequireOk(parent.Spawn(fixture.executor()));
  fixture.ShutDownAndJoin(Phase::kDraining);
  RequireOk(child.Wait());
}

// Only a spare thread can run `waker`. `successor` races the return of the
// worker to the primary thread.
MODEL(JobWait, BlockedWaiterLendsItsWorker, SampleExecutions(1000)) {
  Atomic<bool> is_ready;
  Latch parent_started;
  TrackedJob sleeper(ParkUntilSet(is_ready));
  TrackedJob waker([&](Job&) {
    Require(ExecutorThread::GetCurrent()->frame()->outer == nullptr,
            "no unrelated job runs on the waiter's stack");
    SetAndWake(is_ready, sleeper.job());
    return Status::kOk;
  });
  TrackedJob parent([&](Job&) {
    parent_started.CountDown();
    return sleeper.Wait();
  });
  TrackedJob successor;
  ExecutorFixture fixture({.worker_count = 1, .max_spare_thread_count = 1});
  RequireOk(sleeper.Spawn(fixture.executor()));
  RequireOk(parent.Spawn(fixture.executor()));
  parent_started.Wait();
  RequireOk(waker.Spawn(fixture.executor()));
  RequireOk(parent.Wait());
  RequireOk(successor.Spawn(fixture.executor()));
  RequireOk(successor.Wait());
}

// A spare thread may start the other parent, and block on the mutex.
MODEL(JobWait, ParentsHoldOneLockWhileChildrenPark, SampleExecutions(700)) {
  struct Child {
    Atomic<bool> is_ready;
    AutoResetEvent started;
    TrackedJob tracked{[this](Job& job) {
      started.Set();
      return ParkUntilSet(is_ready)(job);
    }};
  };
  std::array<Child, 2> children;
  Mutex mutex;
  uint32_t spawn_count = 0;
  const auto run_parent = [&](Job& job) {
    MutexLock lock(mutex);
    TrackedJob& child = children[spawn_count++].tracked;
    RequireOk(child.Spawn(GetExecutor(job)));
    return WaitWithAnyTimeout(child);
  };
  TrackedJob first(run_parent);
  TrackedJob second(run_parent);
  ExecutorFixture fixture({.worker_count = 1});
  RequireOk(first.Spawn(fixture.executor()));
  RequireOk(second.Spawn(fixture.executor()));
  for (Child& child : children) {
    child.started.Wait();
    SetAndWake(child.is_ready, child.tracked.job());
  }
  RequireOk(first.Wait());
  RequireOk(second.Wait());
}

// In priority order, the only spare thread would block in `contender`.
MODEL(JobWait, SpareThreadStartsWithDescendants, SampleExecutions(500)) {
  Mutex mutex;
  Atomic<bool> is_ready;
  Job* parked_job = nullptr;
  TrackedJob grandchild([&](Job&) {
    SetAndWake(is_ready, *parked_job);
    return Status::kOk;
  });
  TrackedJob child([&](Job& job) {
    if (std::exchange(parked_job, &job) == nullptr)
      RequireOk(grandchild.Spawn(GetExecutor(job), /*priority=*/0));
    return ParkUntilSet(is_ready)(job);
  });
  TrackedJob contender([&](Job&) {
    MutexLock lock(mutex);
    return Status::kOk;
  });
  TrackedJob parent([&](Job& job) {
    MutexLock lock(mutex);
    RequireOk(contender.Spawn(GetExecutor(job), /*priority=*/1));
    RequireOk(child.Spawn(GetExecutor(job)));
    return child.Wait();
  });
  ExecutorFixture fixture({.worker_count = 1, .max_spare_thread_count = 1});
  RequireOk(parent.Spawn(fixture.executor()));
  fixture.ShutDownAndJoin(Phase::kDraining);
  RequireOk(parent.Wait());
}

MODEL(JobWait, OneWaitOfACycleIsRefused, SampleExecutions(700)) {
  std::array<TrackedJob*, 2> jobs = {};
  uint32_t refusal_count = 0;
  const auto wait_for = [&](uint32_t index) {
    if (Executor::Wait(jobs[index]->job(), kNoTimeout) == Status::kInvalid)
      ++refusal_count;
    return Status::kOk;
  };
  TrackedJob child([&](Job&) { return wait_for(0); });
  TrackedJob parent([&](Job& job) {
    RequireOk(child.Spawn(GetExecutor(job)));
    return wait_for(1);
  });
  jobs = {&parent, &child};
  ExecutorFixture fixture(ChooseWaitOptions());
  RequireOk(parent.Spawn(fixture.executor()));
  fixture.ShutDownAndJoin(Phase::kDraining);
  Require(refusal_count == 1, "exactly one wait is refused");
}

MODEL(JobWait, CancelOrDiscardOfTheChildEndsIt, SampleExecutions(1000)) {
  AutoResetEvent child_spawned;
  TrackedJob child(ParkForever);
  TrackedJob parent([&](Job& job) {
    RequireOk(child.Spawn(GetExecutor(job)));
    child_spawned.Set();
    return WaitWithAnyTimeout(child);
  });
  ExecutorFixture fixture;
  RequireOk(parent.Spawn(fixture.executor()));
  child_spawned.Wait();
  if (ChooseBool()) {
    Executor::Cancel(child.job());
  } else {
    fixture.DestroyExecutor();
  }
  Require(parent.Wait() == Status::kCancelled, "the wait reports kCancelled");
}

// Both workers' threads block in waits, and only one gets a spare thread. One
// of them then resumes and blocks on a latch, so the spare must serve the
// other.
MODEL(JobWait, SpareThreadMovesToAnUnservedWorker, SampleExecutions(700)) {
  Atomic<bool> is_ready;
  Latch both_started(2);
  Latch late_job_ran;
  TrackedJob first_sleeper(ParkUntilSet(is_ready));
  TrackedJob second_sleeper(ParkForever);
  TrackedJob first([&](Job&) {
    both_started.ArriveAndWait();
    RequireOk(first_sleeper.Wait());
    late_job_ran.Wait();
    return Status::kOk;
  });
  TrackedJob second([&](Job&) {
    both_started.ArriveAndWait();
    return second_sleeper.Wait();
  });
  TrackedJob late_job([&](Job&) {
    late_job_ran.CountDown();
    return Status::kOk;
  });
  ExecutorFixture fixture({.worker_count = 2, .max_spare_thread_count = 1});
  for (TrackedJob* tracked : {&first_sleeper, &second_sleeper, &first, &second})
    RequireOk(tracked->Spawn(fixture.executor()));
  both_started.Wait();
  YieldRandomly();
  SetAndWake(is_ready, first_sleeper.job());
  YieldRandomly();
  RequireOk(late_job.Spawn(fixture.executor()));
  RequireOk(first.Wait());
}

// Each job makes a few random calls. It waits only for a job with a
// higher index, which cannot close a cycle.
MODEL(JobWait, RandomProgramEnds, SampleExecutions(2000)) {
  constexpr uint32_t kJobCount = 5;
  std::array<std::optional<TrackedJob>, kJobCount> jobs;
  std::array<Atomic<Job*>, kJobCount> handles;
  uint32_t next_index = 0;
  const auto spawn_next = [&](Executor& executor) {
    if (next_index == kJobCount) return;
    const uint32_t index = next_index++;
    if (jobs[index]->Spawn(executor) == Status::kOk)
      handles[index].Store(&jobs[index]->job(), kRelease);
  };
  const auto make_random_call = [&](uint32_t min_index) {
    if (min_index >= next_index) return;
    Job* const job =
        handles[min_index + ChooseBelow(next_index - min_index)].Load(kAcquire);
    if (job == nullptr) return;
    const uint32_t call = ChooseBelow(6);
    if (call == 0) {
      Executor::Cancel(*job);
    } else if (call == 1) {
      Executor::Wake(*job);
    } else {
      Require(Executor::Wait(*job, call == 2 ? 300ns : kNoTimeout) !=
                  Status::kInvalid,
              "no wait is refused");
    }
  };
  for (uint32_t index = 0; index < kJobCount; ++index) {
    jobs[index].emplace([&, index](Job& job) {
      for (uint32_t count = ChooseBelow(5); count > 0; --count)
        ChooseBool() ? spawn_next(GetExecutor(job))
                     : make_random_call(index + 1);
      if (ChooseBelow(3) != 0) return Status::kOk;
      Executor::Wake(job);
      return Status::kPending;
    });
  }
  ExecutorFixture fixture({.capacity = ChooseBelow(3)});
  spawn_next(fixture.executor());
  if (ChooseBelow(4) == 0) InjectPageFailures();
  spawn_next(fixture.executor());
  YieldRandomly();
  make_random_call(0);
  fixture.ShutDownAndJoin(ChooseBool() ? Phase::kDraining : Phase::kDiscarding);
}

}  // namespace
}  // namespace takeaway::model
