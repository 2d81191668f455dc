// hold: each task below the horizon pushes one with a later key. Unlike a count
// of tasks, a horizon needs no shared counter and gives one answer in any
// order.
#ifndef TESTS_BENCHMARKS_WORKLOADS_HOLD_H_
#define TESTS_BENCHMARKS_WORKLOADS_HOLD_H_

#include <cstdint>
#include <vector>

#include "tests/benchmarks/harness/mix.h"
#include "tests/benchmarks/workloads/body.h"

namespace bench {

// The lowest key runs first.
struct KeyedTask {
  uint32_t key;
  uint32_t id;
};

// The order that a max-heap needs.
struct RunsLater {
  bool operator()(KeyedTask a, KeyedTask b) const { return a.key > b.key; }
};

constexpr KeyedTask MakeHoldSeed(uint32_t id) { return {Mix(0, id), id}; }

template <bool kLogged>
struct alignas(kBodyAlignment) HoldBody {
  using Task = KeyedTask;
  static constexpr size_t kMaxChildren = 1;

  void Run(Task task, auto push) {
    ++tasks;
    sum += task.key;
    log.Take(task.key);
    if (task.key >= horizon) return;
    const Task child = {task.key + 1 + Mix(task.key, task.id), task.id};
    log.Push(child.key);
    push(child);
  }

  uint32_t horizon = 0;
  uint64_t tasks = 0;
  uint64_t sum = 0;
  OptionalLog<kLogged> log;
};

// schedule(bodies) seeds and runs the tasks, and returns the time that it took.
Reply TimeHold(const Request& request, uint32_t workers, auto schedule) {
  return RunWithLogging(request, [&](auto logged) -> Reply {
    using Body = HoldBody<logged>;
    auto bodies = MakeBodies<Body>(workers, request.GetNumber("horizon"));
    const uint64_t ns = schedule(bodies);
    SaveLogs(request, bodies);
    return {{"ns", ns},
            {"tasks", SumCounters(bodies, &Body::tasks)},
            {"sum", SumCounters(bodies, &Body::sum)}};
  });
}

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_HOLD_H_
