#include "shortest_paths/dijkstra.h"

#include <stdlib.h>

#include "support/fatal_error.h"

typedef struct Entry {
  uint64_t distance;
  uint32_t node;
} Entry;

// A binary heap, nearest first.
typedef struct Heap {
  size_t count;
  size_t capacity;
  Entry* entries;
} Heap;

static void SiftUp(Entry* entries, size_t hole, Entry entry) {
  while (hole > 0 && entry.distance < entries[(hole - 1) / 2].distance) {
    entries[hole] = entries[(hole - 1) / 2];
    hole = (hole - 1) / 2;
  }
  entries[hole] = entry;
}

static void Push(Heap* heap, Entry entry) {
  heap->entries =
      GrowIfFull(heap->entries, heap->count, &heap->capacity, sizeof entry);
  SiftUp(heap->entries, heap->count++, entry);
}

// Sinks the hole to a leaf before filling it, which needs no branch per level.
static Entry Pop(Heap* heap) {
  Entry* entries = heap->entries;
  const Entry nearest = entries[0];
  const size_t last = --heap->count;
  size_t hole = 0;
  for (size_t child = 1; child < last; child = (2 * hole) + 1) {
    child += entries[child + 1].distance < entries[child].distance;
    entries[hole] = entries[child];
    hole = child;
  }
  SiftUp(entries, hole, entries[last]);
  return nearest;
}

void Dijkstra(const Graph* graph, uint32_t source, uint64_t* distances) {
  for (uint32_t node = 0; node < graph->nodes; ++node) {
    distances[node] = UNREACHED;
  }
  distances[source] = 0;
  Heap heap = {};
  Push(&heap, (Entry){0, source});
  while (heap.count > 0) {
    const Entry entry = Pop(&heap);
    if (entry.distance > distances[entry.node]) continue;
    const Arc* end = graph->arcs + graph->first_arc[entry.node + 1];
    for (const Arc* arc = graph->arcs + graph->first_arc[entry.node]; arc < end;
         ++arc) {
      const uint64_t distance = entry.distance + arc->weight;
      if (distance < distances[arc->to]) {
        distances[arc->to] = distance;
        Push(&heap, (Entry){distance, arc->to});
      }
    }
  }
  free(heap.entries);
}
