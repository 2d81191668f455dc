#include "shortest_paths/graph.h"

#include <stdlib.h>

#include "support/fatal_error.h"

void AppendArc(ArcList* list, ListedArc arc) {
  list->arcs = GrowIfFull(list->arcs, list->count, &list->capacity, sizeof arc);
  list->arcs[list->count++] = arc;
}

Graph BuildGraph(ArcList* list) {
  const Graph graph = {
      .nodes = list->nodes,
      .first_arc = Allocate((size_t)list->nodes + 1, sizeof(uint32_t)),
      .arcs = Allocate(list->count, sizeof(Arc)),
  };
  // A counting sort: find where each node's arcs end, then fill backwards.
  for (size_t i = 0; i < list->count; ++i) {
    ++graph.first_arc[list->arcs[i].from];
  }
  for (uint32_t node = 0; node < graph.nodes; ++node) {
    graph.first_arc[node + 1] += graph.first_arc[node];
  }
  for (size_t i = list->count; i > 0; --i) {
    const ListedArc arc = list->arcs[i - 1];
    graph.arcs[--graph.first_arc[arc.from]] = (Arc){arc.to, arc.weight};
  }
  free(list->arcs);
  *list = (ArcList){};
  return graph;
}

void FreeGraph(Graph* graph) {
  free(graph->first_arc);
  free(graph->arcs);
}
