#include "shortest_paths/parallel_search.h"

#include <stdlib.h>
#include <takeaway.h>

#include "support/check.h"
#include "support/shared_minimum.h"

typedef struct Visit {
  uint64_t distance;
  uint64_t node;
} Visit;

// Each worker counts on a cache line of its own.
typedef struct Tally {
  char padding_before[128];
  uint64_t visits;
  char padding_after[128];
} Tally;

struct ParallelSearch {
  Graph graph;
  SharedMinimum* distances;
  Tally* tallies;
  tq_queue_t* queue;
};

constexpr int kPushSize = 256;

// Starts every visit's cache misses at once, so that they overlap.
static void Prefetch(const ParallelSearch* search, const Visit* visits,
                     size_t count) {
  const Graph* graph = &search->graph;
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(&search->distances[visits[i].node]);
    __builtin_prefetch(&graph->arcs[graph->first_arc[visits[i].node]]);
  }
}

// A failed push needs no check here: tq_queue_run reports it.
static void VisitSpan(tq_worker_t* worker, void* tasks, size_t count,
                      void* user) {
  const ParallelSearch* search = user;
  const Graph graph = search->graph;
  SharedMinimum* distances = search->distances;
  const Visit* visits = tasks;
  Prefetch(search, visits, count);

  Visit found[kPushSize];
  size_t found_count = 0;
  uint64_t visited = 0;
  for (const Visit* visit = visits; visit < visits + count; ++visit) {
    if (visit->distance > ReadMinimum(&distances[visit->node])) continue;
    ++visited;
    const Arc* end = graph.arcs + graph.first_arc[visit->node + 1];
    for (const Arc* arc = graph.arcs + graph.first_arc[visit->node]; arc < end;
         ++arc) {
      const uint64_t distance = visit->distance + arc->weight;
      if (LowerMinimum(&distances[arc->to], distance) <= distance) continue;
      __builtin_prefetch(&graph.first_arc[arc->to]);
      found[found_count++] = (Visit){distance, arc->to};
      if (found_count == kPushSize) {
        tq_worker_push_many(worker, found, found_count);
        found_count = 0;
      }
    }
  }
  if (found_count > 0) tq_worker_push_many(worker, found, found_count);
  search->tallies[tq_worker_index(worker)].visits += visited;
}

ParallelSearch* CreateSearch(const Graph* graph, uint32_t workers) {
  ParallelSearch* search = Allocate(1, sizeof *search);
  const tq_config_t config = {
      .struct_size = sizeof config,
      .task_size = sizeof(Visit),
      .workers = workers,
      .flags = TQ_LOWEST_FIRST,
      .key_type = TQ_KEY_U64,
      .key_offset = offsetof(Visit, distance),
      .execute_batch = VisitSpan,
      .user = search,
  };
  search->queue = CreateQueue(&config);
  search->graph = *graph;
  search->distances = Allocate(graph->nodes, sizeof(SharedMinimum));
  search->tallies = Allocate(GetSearchWorkerCount(search), sizeof(Tally));
  return search;
}

void DestroySearch(ParallelSearch* search) {
  CHECK_OK(tq_queue_destroy(search->queue));
  free(search->tallies);
  free(search->distances);
  free(search);
}

uint32_t GetSearchWorkerCount(const ParallelSearch* search) {
  return tq_queue_workers(search->queue);
}

uint64_t RunSearch(ParallelSearch* search, uint32_t source) {
  SharedMinimum* distances = search->distances;
  for (size_t node = search->graph.nodes; node > 0; --node) {
    ResetMinimum(&distances[node - 1], UNREACHED);
  }
  ResetMinimum(&distances[source], 0);
  const Visit first = {0, source};
  CHECK_OK(tq_queue_submit(search->queue, &first, 1, TQ_FOREVER));
  CHECK_OK(tq_queue_run(search->queue));

  uint64_t visits = 0;
  for (uint32_t worker = 0; worker < GetSearchWorkerCount(search); ++worker) {
    visits += search->tallies[worker].visits;
    search->tallies[worker].visits = 0;
  }
  return visits;
}

uint64_t GetDistance(const ParallelSearch* search, uint32_t node) {
  return ReadMinimum(&search->distances[node]);
}
