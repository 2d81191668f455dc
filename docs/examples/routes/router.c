#include "routes/router.h"

#include <stdlib.h>
#include <takeaway.h>

#include "support/check.h"
#include "support/shared_minimum.h"

typedef struct Visit {
  uint64_t estimate;  // The cost so far, and the least that can remain.
  Point point;
} Visit;

// Each worker lists cells on a cache line of its own.
typedef struct Explorer {
  char padding_before[128];
  CellList explored;
  char padding_after[128];
} Explorer;

struct Router {
  Map map;
  uint8_t* exits;  // For each cell, a bit for each direction that is open.
  SharedMinimum* costs;  // NO_ROUTE, but for the explored cells.
  Explorer* explorers;
  Point goal;
  tq_queue_t* queue;
};

constexpr int kPushSize = 256;

static void AppendCell(CellList* list, uint32_t cell) {
  list->cells =
      GrowIfFull(list->cells, list->count, &list->capacity, sizeof cell);
  list->cells[list->count++] = cell;
}

static uint64_t GetCost(const Router* router, Point point) {
  return ReadMinimum(&router->costs[GetCell(&router->map, point)]);
}

// The cost to the goal if nothing were blocked.
static uint64_t EstimateRemaining(const Router* router, Point point) {
  const uint64_t across = (uint64_t)abs(point.x - router->goal.x);
  const uint64_t down = (uint64_t)abs(point.y - router->goal.y);
  const uint64_t diagonal = across < down ? across : down;
  return (diagonal * DIAGONAL_COST) +
         ((across + down - (2 * diagonal)) * STRAIGHT_COST);
}

// Records a way to the point. True if it is the best so far, and leads on.
static inline bool Reach(const Router* router, CellList* explored, Point point,
                         uint64_t cost) {
  const uint32_t cell = GetCell(&router->map, point);
  const uint64_t known = LowerMinimum(&router->costs[cell], cost);
  if (known <= cost) return false;
  if (known == NO_ROUTE) AppendCell(explored, cell);
  if (cell != GetCell(&router->map, router->goal)) return true;
  // Another worker may hold a better route, so the search must not just stop.
  CHECK_OK(tq_queue_set_cutoff(router->queue, &cost));
  return false;
}

// Writes up to kDirections visits, and returns how many.
static size_t Expand(const Router* router, CellList* explored, Visit visit,
                     Visit* found) {
  const uint64_t cost = visit.estimate - EstimateRemaining(router, visit.point);
  if (cost > GetCost(router, visit.point)) return 0;
  const unsigned exits = router->exits[GetCell(&router->map, visit.point)];
  size_t count = 0;
  for (int direction = 0; direction < kDirections; ++direction) {
    const Point next = Step(visit.point, direction);
    const uint64_t next_cost = cost + GetStepCost(direction);
    if ((exits >> direction & 1) && Reach(router, explored, next, next_cost)) {
      found[count++] =
          (Visit){next_cost + EstimateRemaining(router, next), next};
    }
  }
  return count;
}

static void ExpandSpan(tq_worker_t* worker, void* tasks, size_t count,
                       void* user) {
  const Router* router = user;
  const Visit* visits = tasks;
  CellList* explored = &router->explorers[tq_worker_index(worker)].explored;
  Visit found[kPushSize];
  size_t held = 0;
  for (size_t i = 0; i < count; ++i) {
    held += Expand(router, explored, visits[i], found + held);
    if (held + kDirections > kPushSize || (held > 0 && i + 1 == count)) {
      tq_worker_push_many(worker, found, held);
      held = 0;
    }
  }
}

Router* CreateRouter(const Map* map, uint32_t workers) {
  Router* router = Allocate(1, sizeof *router);
  const tq_config_t config = {
      .struct_size = sizeof config,
      .task_size = sizeof(Visit),
      .key_type = TQ_KEY_U64,
      .key_offset = offsetof(Visit, estimate),
      .flags = TQ_LOWEST_FIRST,
      .workers = workers,
      .execute_batch = ExpandSpan,
      .user = router,
  };
  router->queue = CreateQueue(&config);
  router->map = *map;
  router->explorers = Allocate(GetRouterWorkerCount(router), sizeof(Explorer));
  router->exits = Allocate(CountCells(map), sizeof(uint8_t));
  router->costs = Allocate(CountCells(map), sizeof(SharedMinimum));
  for (uint32_t cell = 0; cell < CountCells(map); ++cell) {
    ResetMinimum(&router->costs[cell], NO_ROUTE);
    for (int direction = 0; direction < kDirections; ++direction) {
      if (CanStep(map, GetPoint(map, cell), direction)) {
        router->exits[cell] |= (uint8_t)(1U << direction);
      }
    }
  }
  return router;
}

void DestroyRouter(Router* router) {
  for (uint32_t worker = 0; worker < GetRouterWorkerCount(router); ++worker) {
    free(router->explorers[worker].explored.cells);
  }
  CHECK_OK(tq_queue_destroy(router->queue));
  free(router->explorers);
  free(router->exits);
  free(router->costs);
  free(router);
}

uint32_t GetRouterWorkerCount(const Router* router) {
  return tq_queue_workers(router->queue);
}

// Touches only what was explored, so a short query is quick on a large map.
static void ResetSearch(Router* router) {
  for (uint32_t worker = 0; worker < GetRouterWorkerCount(router); ++worker) {
    CellList* explored = &router->explorers[worker].explored;
    for (size_t i = 0; i < explored->count; ++i) {
      ResetMinimum(&router->costs[explored->cells[i]], NO_ROUTE);
    }
    explored->count = 0;
  }
}

uint64_t FindRoute(Router* router, Point start, Point goal) {
  ResetSearch(router);
  router->goal = goal;
  Reach(router, &router->explorers[0].explored, start, 0);
  const Visit first = {EstimateRemaining(router, start), start};
  CHECK_OK(tq_queue_submit(router->queue, &first, 1, TQ_FOREVER));
  CHECK_OK(tq_queue_run(router->queue));  // Also lifts the cutoff.
  return GetCost(router, goal);
}

const CellList* ExploredBy(const Router* router, uint32_t worker) {
  return &router->explorers[worker].explored;
}

// Every cell of a best route has its final cost, so one neighbour fits exactly.
static Point StepBack(const Router* router, Point point) {
  for (int direction = 0; direction < kDirections; ++direction) {
    const Point before = Step(point, direction);
    if (CanStep(&router->map, point, direction) &&
        GetCost(router, before) ==
            GetCost(router, point) - GetStepCost(direction)) {
      return before;
    }
  }
  ExitWithError("the route breaks off at (%d, %d)", point.x, point.y);
}

CellList TraceRoute(const Router* router) {
  CellList route = {};
  Point point = router->goal;
  if (GetCost(router, point) == NO_ROUTE) return route;
  AppendCell(&route, GetCell(&router->map, point));
  while (GetCost(router, point) > 0) {
    point = StepBack(router, point);
    AppendCell(&route, GetCell(&router->map, point));
  }
  return route;
}
