#include "routes/map.h"

#include "support/fatal_error.h"

bool IsFree(const Map* map, Point point) {
  return point.x >= 0 && point.x < map->width && point.y >= 0 &&
         point.y < map->height && map->is_free[GetCell(map, point)];
}

bool CanStep(const Map* map, Point from, int direction) {
  const Point to = Step(from, direction);
  return IsFree(map, from) && IsFree(map, to) &&
         IsFree(map, (Point){from.x, to.y}) &&
         IsFree(map, (Point){to.x, from.y});
}

void AppendQuery(QueryList* list, Query query) {
  list->queries =
      GrowIfFull(list->queries, list->count, &list->capacity, sizeof query);
  list->queries[list->count++] = query;
}
