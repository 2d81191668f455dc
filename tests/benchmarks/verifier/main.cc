// Computes the expected results without any scheduler, and replays logs.

#include <algorithm>
#include <numeric>
#include <vector>

#include "shortest_paths/dijkstra.h"
#include "support/fatal_error.h"
#include "tests/benchmarks/verifier/rank_error.h"
#include "tests/benchmarks/workloads/hold.h"
#include "tests/benchmarks/workloads/roads.h"

namespace bench {
namespace {

// Follows each seed's chain of children to its end.
HoldBody<false> FollowChains(uint32_t backlog, uint32_t horizon) {
  HoldBody<false> body = {horizon};
  std::vector<KeyedTask> tasks(backlog);
  for (uint32_t id = 0; id < backlog; ++id) tasks[id] = MakeHoldSeed(id);
  while (!tasks.empty()) {
    size_t children = 0;
    for (const KeyedTask task : tasks) {
      body.Run(task, [&](KeyedTask child) { tasks[children++] = child; });
    }
    tasks.resize(children);
  }
  return body;
}

// Finds the lowest horizon at which count= tasks run.
Reply SolveHold(const Request& request) {
  const uint32_t backlog = request.GetNumber("backlog");
  const uint64_t count = request.GetNumber("count");
  // The mean step is half of kMixRange, so this is twice what is needed.
  const uint64_t limit = count * kMixRange / backlog;
  if (limit > INT32_MAX)
    ExitWithError("a backlog of %u needs keys past 2^31", backlog);
  uint32_t low = 0;
  for (uint32_t high = limit; low < high;) {
    const uint32_t middle = std::midpoint(low, high);
    if (FollowChains(backlog, middle).tasks < count) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const HoldBody<false> body = FollowChains(backlog, low);
  return {{"horizon", low}, {"tasks", body.tasks}, {"sum", body.sum}};
}

Reply SolveRoads(const Request& request) {
  const Graph& graph = LoadGraph(request);
  std::vector<uint64_t> distances(graph.nodes);
  Dijkstra(&graph, kRoadsSeed.id, distances.data());
  std::erase(distances, UNREACHED);
  if (std::ranges::max(distances) > INT32_MAX) {
    ExitWithError("the benchmark's distances must stay below 2^31");
  }
  return {{"nodes", distances.size()}, {"sum", SumDistances(distances)}};
}

Reply ReplayLog(const Request& request) {
  std::vector<uint32_t> errors =
      ComputeRankErrors(ReadLog(request.GetText("log").value_or("")));
  const auto p99 = errors.begin() + ((std::ssize(errors) - 1) * 99 / 100);
  std::ranges::nth_element(errors, p99);
  return {{"tasks", errors.size()},
          {"total", std::accumulate(errors.begin(), errors.end(), uint64_t{0})},
          {"p99", *p99}};
}

}  // namespace
}  // namespace bench

int main() {
  bench::Serve({
      {"hold", "answer", bench::SolveHold},
      {"roads", "answer", bench::SolveRoads},
      {"log", "replay", bench::ReplayLog},
  });
}
