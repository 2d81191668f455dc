// Any bytes are rejected, or give a graph that can be searched.
#include "shortest_paths/dijkstra.h"
#include "shortest_paths/dimacs.h"
#include "tests/examples/fuzz_input.h"

constexpr int kMaxNodesToSearch = 1000;

static void Search(ArcList* list) {
  uint64_t distances[kMaxNodesToSearch];
  Graph graph = BuildGraph(list);
  Dijkstra(&graph, 0, distances);
  for (uint32_t node = 0; node < graph.nodes; ++node) {
    if (distances[node] == UNREACHED) continue;
    for (size_t i = graph.first_arc[node]; i < graph.first_arc[node + 1]; ++i) {
      const Arc arc = graph.arcs[i];
      Require(distances[arc.to] <= distances[node] + arc.weight);
    }
  }
  FreeGraph(&graph);
}

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  TextReader* reader = OpenBytes(bytes, size);
  ArcList list = ParseDimacs(reader);
  if (CloseBytes(reader)) {
    for (size_t i = 0; i < list.count; ++i) {
      Require(list.arcs[i].from < list.nodes && list.arcs[i].to < list.nodes);
    }
    if (list.nodes <= kMaxNodesToSearch) Search(&list);
  }
  free(list.arcs);
  return 0;
}
