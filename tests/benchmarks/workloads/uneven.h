// uneven: one task pushes all the others, which only spin.
#ifndef TESTS_BENCHMARKS_WORKLOADS_UNEVEN_H_
#define TESTS_BENCHMARKS_WORKLOADS_UNEVEN_H_

#include <cstdint>
#include <vector>

#include "tests/benchmarks/workloads/body.h"

namespace bench {

// Tasks of 1 us, 10 us and so on up to longest_us=, shuffled. Each length adds
// up to each_ms=.
std::vector<uint64_t> GenerateDurations(const Request& request);

struct alignas(kBodyAlignment) UnevenBody {
  struct Task {
    uint64_t duration;
  };
  static constexpr Task kRoot = {0};

  void Run(Task task, auto push) {
    if (task.duration == kRoot.duration) {
      for (const uint64_t duration : *durations) push(Task{duration});
      return;
    }
    ++tasks;
    work += Spin(task.duration);
  }

  const std::vector<uint64_t>* durations = nullptr;
  uint64_t tasks = 0;
  uint64_t work = 0;
};

// schedule(bodies) runs kRoot and the rest, and returns the time that it took.
Reply TimeUneven(const Request& request, auto schedule) {
  const std::vector<uint64_t> durations = GenerateDurations(request);
  auto bodies =
      MakeBodies<UnevenBody>(request.GetNumber("workers"), &durations);
  const uint64_t ns = schedule(bodies);
  return {{"ns", ns},
          {"work_ns", SumCounters(bodies, &UnevenBody::work)},
          {"tasks", SumCounters(bodies, &UnevenBody::tasks)},
          {"expected_tasks", durations.size()}};
}

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_UNEVEN_H_
