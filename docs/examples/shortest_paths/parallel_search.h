// Shortest paths on libtakeaway. Workers visit nodes nearly in order of
// distance, and visit one again when they find a shorter way to it, so the
// answer is exact in any order and quick in a good one.
#ifndef DOCS_EXAMPLES_SHORTEST_PATHS_PARALLEL_SEARCH_H_
#define DOCS_EXAMPLES_SHORTEST_PATHS_PARALLEL_SEARCH_H_

#include <stdint.h>

#include "shortest_paths/graph.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ParallelSearch ParallelSearch;

// The graph must outlive the search. With 0 workers there is one per CPU.
ParallelSearch* CreateSearch(const Graph* graph, uint32_t workers);
void DestroySearch(ParallelSearch* search);
uint32_t GetSearchWorkerCount(const ParallelSearch* search);

// Returns how many times a node's arcs were followed.
uint64_t RunSearch(ParallelSearch* search, uint32_t source);

// From the last run's source, or UNREACHED.
uint64_t GetDistance(const ParallelSearch* search, uint32_t node);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SHORTEST_PATHS_PARALLEL_SEARCH_H_
