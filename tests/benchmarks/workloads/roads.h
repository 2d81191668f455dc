// roads: shortest paths from node 0. A task's key is a distance, its id a node.
#ifndef TESTS_BENCHMARKS_WORKLOADS_ROADS_H_
#define TESTS_BENCHMARKS_WORKLOADS_ROADS_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <vector>

#include "shortest_paths/graph.h"
#include "tests/benchmarks/workloads/body.h"
#include "tests/benchmarks/workloads/hold.h"

namespace bench {

inline constexpr KeyedTask kRoadsSeed = {0, 0};
inline constexpr uint32_t kInfiniteDistance = UINT32_MAX;

// The DIMACS file=, or else a grid of side=. A process loads one graph, once.
const Graph& LoadGraph(const Request& request);

// kShared is false for a lone thread, which needs no compare-and-swap.
template <bool kLogged, bool kShared>
struct alignas(kBodyAlignment) RoadsBody {
  using Task = KeyedTask;

  // For a scheduler that knows which task comes soon.
  void Prefetch(Task task) const {
    __builtin_prefetch(&distances[task.id]);
    __builtin_prefetch(&graph.arcs[graph.first_arc[task.id]]);
  }

  void Run(Task task, auto push) {
    log.Take(task.key);
    if (task.key > GetDistance(task.id).load(std::memory_order_relaxed)) return;
    ++visits;
    const Arc* end = &graph.arcs[graph.first_arc[task.id + 1]];
    for (const Arc* arc = &graph.arcs[graph.first_arc[task.id]]; arc != end;
         ++arc) {
      const Task child = {task.key + arc->weight, arc->to};
      if (!Improve(child)) continue;
      Prefetch(child);
      log.Push(child.key);
      push(child);
    }
  }

  // Relaxed throughout: a distance only falls, and guards no other data.
  bool Improve(Task task) {
    const auto distance = GetDistance(task.id);
    uint32_t known = distance.load(std::memory_order_relaxed);
    while (task.key < known) {
      if constexpr (!kShared) {
        distance.store(task.key, std::memory_order_relaxed);
        return true;
      } else if (distance.compare_exchange_weak(known, task.key,
                                                std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

  std::atomic_ref<uint32_t> GetDistance(uint32_t node) const {
    return std::atomic_ref(distances[node]);
  }

  Graph graph;
  uint32_t* distances;
  uint64_t visits = 0;
  OptionalLog<kLogged> log;
};

// The sum of the distances to the nodes that were reached.
template <typename Distance>
uint64_t SumDistances(const std::vector<Distance>& distances) {
  uint64_t sum = 0;
  for (const Distance distance : distances) {
    if (distance != std::numeric_limits<Distance>::max()) sum += distance;
  }
  return sum;
}

// schedule(bodies) seeds and runs the tasks, and returns the time that it took.
template <bool kShared>
Reply TimeRoads(const Request& request, uint32_t workers, auto schedule) {
  return RunWithLogging(request, [&](auto logged) -> Reply {
    using Body = RoadsBody<logged, kShared>;
    const Graph& graph = LoadGraph(request);
    std::vector<uint32_t> distances(graph.nodes);
    auto bodies = MakeBodies<Body>(workers, graph, distances.data());
    const uint64_t start = Now();
    std::ranges::fill(distances, kInfiniteDistance);
    distances[kRoadsSeed.id] = kRoadsSeed.key;
    const uint64_t clearing = Now() - start;
    const uint64_t ns = clearing + schedule(bodies);
    SaveLogs(request, bodies);
    return {{"ns", ns},
            {"visits", SumCounters(bodies, &Body::visits)},
            {"sum", SumDistances(distances)}};
  });
}

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_ROADS_H_
