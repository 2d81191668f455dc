#include "shortest_paths/road_grid.h"

#include "support/random.h"

constexpr int kHighwaySpacing = 32;
constexpr int kHighwaySpeedup = 2;

static void AddRoad(ArcList* list, uint32_t one, uint32_t other, bool highway,
                    uint64_t* seed) {
  const uint32_t length = 100 + GenerateRandom(seed, 1900);
  const uint32_t weight = highway ? length / kHighwaySpeedup : length;
  AppendArc(list, (ListedArc){one, other, weight});
  AppendArc(list, (ListedArc){other, one, weight});
}

Graph GenerateRoadGrid(uint32_t side, uint64_t seed) {
  ArcList list = {.nodes = side * side};
  for (uint32_t node = 0; node < list.nodes; ++node) {
    const uint32_t row = node / side;
    const uint32_t column = node % side;
    if (column + 1 < side) {
      AddRoad(&list, node, node + 1, row % kHighwaySpacing == 0, &seed);
    }
    // Every row is whole and meets the highways, so the network is connected.
    const bool highway = column % kHighwaySpacing == 0;
    if (row + 1 < side && (highway || GenerateRandom(&seed, 2) == 0)) {
      AddRoad(&list, node, node + side, highway, &seed);
    }
  }
  return BuildGraph(&list);
}
