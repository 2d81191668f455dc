// A grid of free and blocked cells, the moves between them, and route queries.
#ifndef DOCS_EXAMPLES_ROUTES_MAP_H_
#define DOCS_EXAMPLES_ROUTES_MAP_H_

#include <stddef.h>
#include <stdint.h>

constexpr int kMaxMapSide = 8192;
constexpr int kDirections = 8;

// Costs are whole numbers, so routes of equal length tie exactly. Their ratio
// is the square root of 2 to within 2e-11.
#define STRAIGHT_COST UINT32_C(2147483648)
#define DIAGONAL_COST UINT32_C(3037000500)

typedef struct Point {
  int32_t x;
  int32_t y;
} Point;

typedef struct Map {
  int32_t width;
  int32_t height;
  bool* is_free;  // Row by row.
} Map;

typedef struct Query {
  Point start;
  Point goal;
  double length;  // The expected answer.
} Query;

typedef struct QueryList {
  size_t count;
  size_t capacity;
  Query* queries;
} QueryList;

static inline size_t CountCells(const Map* map) {
  return (size_t)map->width * (size_t)map->height;
}

static inline uint32_t GetCell(const Map* map, Point point) {
  return (uint32_t)((point.y * map->width) + point.x);
}

static inline Point GetPoint(const Map* map, uint32_t cell) {
  return (Point){(int32_t)cell % map->width, (int32_t)cell / map->width};
}

// Directions go clockwise from east, so the odd ones are diagonal.
static inline Point Step(Point from, int direction) {
  static const Point kSteps[kDirections] = {
      {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
  return (Point){from.x + kSteps[direction].x, from.y + kSteps[direction].y};
}

static inline uint32_t GetStepCost(int direction) {
  return direction % 2 == 0 ? STRAIGHT_COST : DIAGONAL_COST;
}

static inline double CostToLength(uint64_t cost) {
  return (double)cost / STRAIGHT_COST;
}

// False outside the map.
bool IsFree(const Map* map, Point point);

// Between free cells, without cutting a blocked corner. The same both ways.
bool CanStep(const Map* map, Point from, int direction);

void AppendQuery(QueryList* list, Query query);

#endif  // DOCS_EXAMPLES_ROUTES_MAP_H_
