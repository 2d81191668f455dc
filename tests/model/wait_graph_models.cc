// A WaitGraph alone, with threads that start and exit while it is searched.
#include <array>
#include <cstdint>

#include "core/executor/wait_graph.h"
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

struct WaitGraphFixture {
  // Runs `jobs[index]` on a new ExecutorThread, which waits for
  // `jobs[awaited_index]` until `while_blocked` returns.
  void RunWaiter(uint32_t index, uint32_t awaited_index,
                 absl::FunctionRef<void()> while_blocked) {
    ExecutorThread thread(GetPlaceholderExecutor(),
                          ExecutorThread::Role::kSpare, /*worker_index=*/0,
                          /*stack_bytes=*/0, fence_kind);
    JobFrame frame(jobs[index]);
    thread.PushFrame(frame);
    if (!graph.TryAddWait(thread, jobs[awaited_index])) ++refusal_count;
    while_blocked();
    graph.RemoveWait(thread);
    thread.PopFrame();
    graph.RemoveWait(thread);  // as ThreadRegistry does
  }

  const FenceKind fence_kind = SelectFenceKind();
  WaitGraph graph;
  std::array<Job, 4> jobs = {{{0, {}, JobState(), 1},
                              {0, {}, JobState(), 1},
                              {0, {}, JobState(), 1},
                              {0, {}, JobState(), 1}}};
  uint32_t refusal_count = 0;
};

MODEL(WaitGraph, OneWaiterOfACycleIsRefused, SampleExecutions(1500)) {
  WaitGraphFixture fixture;
  const uint32_t cycle_length = 2 + ChooseBelow(2);
  Latch all_blocked(3);
  // With a cycle of two, the third thread waits for a job of the cycle.
  const auto wait = [&](uint32_t index) {
    fixture.RunWaiter(index, (index + 1) % cycle_length,
                      [&] { all_blocked.ArriveAndWait(); });
  };
  RunConcurrently({[&] { wait(0); }, [&] { wait(1); }, [&] { wait(2); }});
  Require(fixture.refusal_count == 1, "exactly one wait is refused");
}

MODEL(WaitGraph, NoWaiterOfAChainIsRefused, SampleExecutions(1500)) {
  WaitGraphFixture fixture;
  const auto wait = [&](uint32_t index) {
    fixture.RunWaiter(index, index + 1, [] {});
  };
  RunConcurrently({[&] { wait(0); }, [&] { wait(1); }, [&] { wait(2); }});
  Require(fixture.refusal_count == 0, "no wait is refused");
}

}  // namespace
}  // namespace takeaway::model
