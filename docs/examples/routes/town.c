#include "routes/town.h"

#include <stdlib.h>
#include <string.h>

#include "shortest_paths/dijkstra.h"
#include "support/fatal_error.h"
#include "support/random.h"

constexpr int kSide = 256;
constexpr int kFreeRows = 8;
constexpr int kBuildings = 190;
constexpr int kLargestBuilding = 24;
constexpr int kStarts = 5;
constexpr int kGoalsPerStart = 20;

Map GenerateTown() {
  Map town = {kSide, kSide};
  town.is_free = Allocate(CountCells(&town), sizeof(bool));
  memset(town.is_free, true, CountCells(&town));
  uint64_t seed = 1;
  for (int i = 0; i < kBuildings; ++i) {
    const uint32_t width = 1 + GenerateRandom(&seed, kLargestBuilding);
    const uint32_t height = 1 + GenerateRandom(&seed, kLargestBuilding);
    const size_t left = GenerateRandom(&seed, kSide - width + 1);
    const size_t top =
        kFreeRows + GenerateRandom(&seed, kSide - kFreeRows - height + 1);
    for (size_t y = top; y < top + height; ++y) {
      memset(town.is_free + (y * kSide) + left, false, width);
    }
  }
  return town;
}

static Graph ConvertToGraph(const Map* map) {
  ArcList list = {.nodes = (uint32_t)CountCells(map)};
  for (uint32_t cell = 0; cell < list.nodes; ++cell) {
    const Point from = GetPoint(map, cell);
    for (int direction = 0; direction < kDirections; ++direction) {
      if (!CanStep(map, from, direction)) continue;
      const uint32_t to = GetCell(map, Step(from, direction));
      AppendArc(&list, (ListedArc){cell, to, GetStepCost(direction)});
    }
  }
  return BuildGraph(&list);
}

QueryList GenerateQueries(const Map* town) {
  Graph graph = ConvertToGraph(town);
  uint64_t* costs = Allocate(graph.nodes, sizeof *costs);
  QueryList list = {};
  uint64_t seed = 2;
  // Each search starts at the last goal, so none is walled in.
  uint32_t goal = GetCell(town, (Point){kFreeRows / 2, kFreeRows / 2});
  for (size_t searches = 1; searches <= kStarts; ++searches) {
    const uint32_t start = goal;
    Dijkstra(&graph, start, costs);
    while (list.count < searches * kGoalsPerStart) {
      goal = GenerateRandom(&seed, graph.nodes);
      if (costs[goal] == UNREACHED) continue;
      AppendQuery(&list, (Query){GetPoint(town, start), GetPoint(town, goal),
                                 CostToLength(costs[goal])});
    }
  }
  free(costs);
  FreeGraph(&graph);
  return list;
}
