// A directed graph with weights, laid out for searching.
#ifndef DOCS_EXAMPLES_SHORTEST_PATHS_GRAPH_H_
#define DOCS_EXAMPLES_SHORTEST_PATHS_GRAPH_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Weights have 32 bits, so no path without a cycle is as long as 2^59.
constexpr int kMaxNodes = 100000000;
constexpr int kMaxArcs = 1000000000;
#define UNREACHED UINT64_MAX

// Nodes are numbered from 0.
typedef struct ListedArc {
  uint32_t from;
  uint32_t to;
  uint32_t weight;
} ListedArc;

// Arcs in any order.
typedef struct ArcList {
  uint32_t nodes;
  size_t count;
  size_t capacity;
  ListedArc* arcs;
} ArcList;

typedef struct Arc {
  uint32_t to;
  uint32_t weight;
} Arc;

// The arcs that leave node n are arcs[first_arc[n]] to before
// arcs[first_arc[n + 1]].
typedef struct Graph {
  uint32_t nodes;
  uint32_t* first_arc;
  Arc* arcs;
} Graph;

void AppendArc(ArcList* list, ListedArc arc);

// Frees the list's arcs.
Graph BuildGraph(ArcList* list);
void FreeGraph(Graph* graph);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SHORTEST_PATHS_GRAPH_H_
