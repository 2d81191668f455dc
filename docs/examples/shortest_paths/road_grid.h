// A generated road network.
#ifndef DOCS_EXAMPLES_SHORTEST_PATHS_ROAD_GRID_H_
#define DOCS_EXAMPLES_SHORTEST_PATHS_ROAD_GRID_H_

#include <stdint.h>

#include "shortest_paths/graph.h"

#ifdef __cplusplus
extern "C" {
#endif

constexpr int kMaxGridSide = 10000;

// side * side connected crossings, numbered row by row: two-way streets of
// random length with some missing, and a grid of faster highways.
Graph GenerateRoadGrid(uint32_t side, uint64_t seed);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SHORTEST_PATHS_ROAD_GRID_H_
