// Finds shortest paths in parallel, and checks them against Dijkstra's.
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "shortest_paths/dijkstra.h"
#include "shortest_paths/dimacs.h"
#include "shortest_paths/parallel_search.h"
#include "shortest_paths/road_grid.h"
#include "support/clock.h"
#include "support/fatal_error.h"
#include "support/number.h"
#include "support/options.h"

static void PrintAnswer(const uint64_t* distances, uint32_t nodes) {
  // The sum can pass 64 bits, so its last 18 digits are kept apart.
  const uint64_t carry = UINT64_C(1000000000000000000);
  uint64_t sum_high = 0;
  uint64_t sum_low = 0;
  uint64_t max = 0;
  uint32_t reached = 0;
  for (uint32_t node = 0; node < nodes; ++node) {
    if (distances[node] == UNREACHED) continue;
    ++reached;
    if (distances[node] > max) max = distances[node];
    sum_low += distances[node];
    sum_high += sum_low / carry;
    sum_low %= carry;
  }
  printf("  nodes reached      %" PRIu32 "\n", reached);
  printf("  greatest distance  %" PRIu64 "\n", max);
  printf("  sum of distances   %.0" PRIu64 "%.*" PRIu64 "\n", sum_high,
         sum_high > 0 ? 18 : 1, sum_low);
}

static void CheckAgreement(const ParallelSearch* search,
                           const uint64_t* expected, uint32_t nodes) {
  for (uint32_t node = 0; node < nodes; ++node) {
    if (GetDistance(search, node) != expected[node]) {
      ExitWithError("node %" PRIu32 " is at %" PRIu64
                    ", but Dijkstra says %" PRIu64,
                    node + 1, GetDistance(search, node), expected[node]);
    }
  }
}

static void Solve(const Graph* graph, ParallelSearch* search, uint32_t source,
                  uint32_t repeats) {
  uint64_t* expected = Allocate(graph->nodes, sizeof *expected);
  double sequential_ms = INFINITY;
  double parallel_ms = INFINITY;
  uint64_t visits = 0;
  for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
    const double start = GetTimeMs();
    Dijkstra(graph, source, expected);
    const double middle = GetTimeMs();
    visits += RunSearch(search, source);
    parallel_ms = fmin(parallel_ms, GetTimeMs() - middle);
    sequential_ms = fmin(sequential_ms, middle - start);
    CheckAgreement(search, expected, graph->nodes);
  }
  printf("\nFrom node %" PRIu32 "\n", source + 1);
  PrintAnswer(expected, graph->nodes);
  printf("  Dijkstra           %.2f ms\n", sequential_ms);
  printf("  libtakeaway        %.2f ms: %.2fx the speed, %" PRIu64 " visits\n",
         parallel_ms, sequential_ms / parallel_ms, visits / repeats);
  puts("  The two agree on every distance.");
  free(expected);
}

static uint32_t ParseSource(const Graph* graph, const char* text) {
  return ParseArgument("the source node", text, 1, graph->nodes) - 1;
}

int main(int argc, char** argv) {
  uint32_t workers = 0;
  uint32_t repeats = 3;
  uint32_t side = 1000;
  const Option options[] = {
      MakeWorkersOption(&workers),
      {"repeats", "time each search as the best of N", &repeats, 1, 1000},
      {"side", "generate N by N crossings", &side, 1, kMaxGridSide},
      {},
  };
  const Command command = {
      "[FILE.gr [SOURCE]...]",
      "Finds the shortest paths from each SOURCE, or from node 1, in a DIMACS\n"
      "graph (plain, .xz, .gz or .bz2) or else a generated road network.",
      INT_MAX, options};
  char** operands = ParseCommand(&command, argc, argv);
  const char* path = operands[0];
  char** sources = path != nullptr ? operands + 1 : operands;

  Graph graph = path != nullptr ? LoadDimacs(path) : GenerateRoadGrid(side, 1);
  // Reject a bad source before the first search, not after it.
  for (char** source = sources; *source; ++source) ParseSource(&graph, *source);
  ParallelSearch* search = CreateSearch(&graph, workers);
  printf("%s: %" PRIu32 " nodes, %" PRIu32 " arcs\n",
         path != nullptr ? path : "A generated road network", graph.nodes,
         graph.first_arc[graph.nodes]);
  printf("Workers: %" PRIu32 ". Times are the best of %" PRIu32 ".\n",
         GetSearchWorkerCount(search), repeats);

  if (*sources == nullptr) Solve(&graph, search, 0, repeats);
  for (char** source = sources; *source; ++source) {
    Solve(&graph, search, ParseSource(&graph, *source), repeats);
  }
  DestroySearch(search);
  FreeGraph(&graph);
  return 0;
}
