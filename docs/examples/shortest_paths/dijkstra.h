// The sequential search that the parallel one is checked and timed against.
#ifndef DOCS_EXAMPLES_SHORTEST_PATHS_DIJKSTRA_H_
#define DOCS_EXAMPLES_SHORTEST_PATHS_DIJKSTRA_H_

#include <stdint.h>

#include "shortest_paths/graph.h"

#ifdef __cplusplus
extern "C" {
#endif

// Sets each node's distance from the source, or UNREACHED.
void Dijkstra(const Graph* graph, uint32_t source, uint64_t* distances);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SHORTEST_PATHS_DIJKSTRA_H_
