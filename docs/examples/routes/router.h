// A* on libtakeaway: one queue and its threads answer every query.
#ifndef DOCS_EXAMPLES_ROUTES_ROUTER_H_
#define DOCS_EXAMPLES_ROUTES_ROUTER_H_

#include "routes/map.h"

#define NO_ROUTE UINT64_MAX

typedef struct Router Router;

typedef struct CellList {
  size_t count;
  size_t capacity;
  uint32_t* cells;
} CellList;

// The map must outlive the router. With 0 workers there is one per CPU.
Router* CreateRouter(const Map* map, uint32_t workers);
void DestroyRouter(Router* router);
uint32_t GetRouterWorkerCount(const Router* router);

// The cost of the best route between two free cells, or NO_ROUTE.
uint64_t FindRoute(Router* router, Point start, Point goal);

// The cells that this worker reached first in the last search.
const CellList* ExploredBy(const Router* router, uint32_t worker);

// The last search's route, from the goal back. The caller frees its cells.
CellList TraceRoute(const Router* router);

#endif  // DOCS_EXAMPLES_ROUTES_ROUTER_H_
