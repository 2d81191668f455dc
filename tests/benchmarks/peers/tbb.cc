// oneTBB: the feeder without priorities, concurrent_priority_queue with them.

#include <oneapi/tbb/concurrent_priority_queue.h>
#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>

#include <array>
#include <vector>

#include "tests/benchmarks/peers/handlers.h"
#include "tests/benchmarks/peers/shared_queue.h"
#include "tests/benchmarks/workloads/roads.h"
#include "tests/benchmarks/workloads/tree.h"
#include "tests/benchmarks/workloads/uneven.h"

namespace bench::peers {
namespace {

template <typename Body, typename Task = typename Body::Task>
uint64_t RunWithFeeder(std::vector<Body>& bodies, Task root) {
  const uint64_t start = Now();
  const std::array seeds = {root};
  tbb::task_arena(static_cast<int>(bodies.size())).execute([&] {
    tbb::parallel_for_each(seeds, [&](Task task, tbb::feeder<Task>& feeder) {
      bodies[tbb::this_task_arena::current_thread_index()].Run(
          task, [&](Task child) { feeder.add(child); });
    });
  });
  return Now() - start;
}

uint64_t DrainTbbQueue(uint32_t seeds, auto make_seed, auto& bodies) {
  const uint64_t start = Now();
  tbb::concurrent_priority_queue<KeyedTask, RunsLater> queue(seeds);
  for (uint32_t id = 0; id < seeds; ++id) queue.push(make_seed(id));
  std::atomic<uint32_t> busy = bodies.size();
  RunOnThreads(bodies.size(), [&](uint32_t index) {
    WorkUntilEmpty(queue, bodies[index], busy);
  });
  return Now() - start;
}

}  // namespace

Reply RunTreeOnTbb(const Request& request) {
  auto bodies = MakeBodies<TreeBody>(request.GetNumber("workers"));
  const uint64_t ns =
      RunWithFeeder(bodies, TreeBody::Task{request.GetNumber("depth")});
  return {{"ns", ns}, {"tasks", SumCounters(bodies, &TreeBody::tasks)}};
}

Reply RunUnevenOnTbb(const Request& request) {
  return TimeUneven(request, [](auto& bodies) {
    return RunWithFeeder(bodies, UnevenBody::kRoot);
  });
}

Reply RunHoldOnTbb(const Request& request) {
  return TimeHold(request, request.GetNumber("workers"), [&](auto& bodies) {
    return DrainTbbQueue(request.GetNumber("backlog"), MakeHoldSeed, bodies);
  });
}

Reply RunRoadsOnTbb(const Request& request) {
  return TimeRoads</*kShared=*/true>(
      request, request.GetNumber("workers"), [](auto& bodies) {
        return DrainTbbQueue(1, [](uint32_t) { return kRoadsSeed; }, bodies);
      });
}

}  // namespace bench::peers
