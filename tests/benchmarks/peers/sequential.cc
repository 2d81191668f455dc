// Binary heaps on one thread.

#include <queue>
#include <vector>

#include "shortest_paths/dijkstra.h"
#include "tests/benchmarks/peers/handlers.h"
#include "tests/benchmarks/workloads/hold.h"
#include "tests/benchmarks/workloads/roads.h"

namespace bench::peers {
namespace {

// Builds the heap from all its seeds at once, which takes linear time.
uint64_t DrainStdHeap(uint32_t seeds, auto make_seed, auto& body) {
  const uint64_t start = Now();
  std::vector<KeyedTask> tasks(seeds);
  for (uint32_t id = 0; id < seeds; ++id) tasks[id] = make_seed(id);
  std::priority_queue heap(RunsLater(), std::move(tasks));
  while (!heap.empty()) {
    const KeyedTask task = heap.top();
    heap.pop();
    if constexpr (requires { body.Prefetch(task); }) {
      if (!heap.empty()) body.Prefetch(heap.top());
    }
    body.Run(task, [&](KeyedTask child) { heap.push(child); });
  }
  return Now() - start;
}

}  // namespace

Reply RunHoldOnStdHeap(const Request& request) {
  return TimeHold(request, 1, [&](auto& bodies) {
    return DrainStdHeap(request.GetNumber("backlog"), MakeHoldSeed, bodies[0]);
  });
}

Reply RunRoadsOnStdHeap(const Request& request) {
  return TimeRoads</*kShared=*/false>(request, 1, [](auto& bodies) {
    return DrainStdHeap(1, [](uint32_t) { return kRoadsSeed; }, bodies[0]);
  });
}

Reply RunRoadsOnDemoHeap(const Request& request) {
  const Graph& graph = LoadGraph(request);
  std::vector<uint64_t> distances(graph.nodes);
  const uint64_t start = Now();
  Dijkstra(&graph, kRoadsSeed.id, distances.data());
  return {{"ns", Now() - start}, {"sum", SumDistances(distances)}};
}

}  // namespace bench::peers
