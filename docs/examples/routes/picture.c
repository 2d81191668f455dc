#include "routes/picture.h"

#include <errno.h>
#include <inttypes.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/fatal_error.h"

enum { kBlocked, kFree, kRoute, kStart, kGoal, kFirstWorker };
constexpr int kWorkerColours = 6;
constexpr int kColours = kFirstWorker + kWorkerColours;

// Small maps are enlarged to about this many pixels a side.
constexpr int kPictureSide = 1024;

static const uint8_t kPalette[kColours][3] = {
    {150, 155, 162}, {250, 250, 247}, {0, 0, 0},       {0, 140, 60},
    {215, 25, 30},   {86, 180, 233},  {245, 175, 50},  {120, 210, 170},
    {220, 150, 195}, {240, 228, 90},  {160, 140, 235},
};
static const char* const kWorkerColourNames[kWorkerColours] = {
    "blue", "orange", "mint", "pink", "yellow", "violet"};

typedef struct Canvas {
  const Map* map;
  int32_t scale;
  png_image image;
  uint8_t* pixels;
} Canvas;

// Fills the cell, and `margin` pixels around it.
static void Paint(Canvas* canvas, uint32_t cell, int32_t margin,
                  uint32_t colour) {
  const Point point = GetPoint(canvas->map, cell);
  const int32_t size = canvas->scale + (2 * margin);
  for (int32_t i = 0; i < size * size; ++i) {
    // Pixels left of or above the picture wrap to beyond its far side.
    const size_t x =
        (uint32_t)((point.x * canvas->scale) - margin + (i % size));
    const size_t y =
        (uint32_t)((point.y * canvas->scale) - margin + (i / size));
    if (x < canvas->image.width && y < canvas->image.height) {
      canvas->pixels[(y * canvas->image.width) + x] = (uint8_t)colour;
    }
  }
}

static Canvas DrawMap(const Map* map) {
  const int32_t side = map->width > map->height ? map->width : map->height;
  Canvas canvas = {map, side < kPictureSide ? kPictureSide / side : 1};
  canvas.image = (png_image){.version = PNG_IMAGE_VERSION,
                             .width = (uint32_t)(map->width * canvas.scale),
                             .height = (uint32_t)(map->height * canvas.scale),
                             .format = PNG_FORMAT_RGB_COLORMAP,
                             .colormap_entries = kColours};
  canvas.pixels = Allocate(canvas.image.width, canvas.image.height);
  for (uint32_t cell = 0; cell < CountCells(map); ++cell) {
    Paint(&canvas, cell, 0, map->is_free[cell] ? kFree : kBlocked);
  }
  return canvas;
}

static void PaintAll(Canvas* canvas, const CellList* list, int32_t margin,
                     uint32_t colour) {
  for (size_t i = 0; i < list->count; ++i) {
    Paint(canvas, list->cells[i], margin, colour);
  }
}

// Not png_image_write_to_file, which deletes the path if a write fails.
static void Save(Canvas* canvas, const char* path) {
  FILE* file = fopen(path, "wbe");
  if (file == nullptr ||
      !png_image_write_to_stdio(&canvas->image, file, 0, canvas->pixels, 0,
                                kPalette) ||
      fclose(file) != 0) {
    ExitWithError("cannot write %s: %s", path, strerror(errno));
  }
}

void DrawSearch(Router* router, const Map* map, const Query* query,
                const char* path) {
  FindRoute(router, query->start, query->goal);
  Canvas canvas = DrawMap(map);
  for (uint32_t worker = 0; worker < GetRouterWorkerCount(router); ++worker) {
    PaintAll(&canvas, ExploredBy(router, worker), 0,
             kFirstWorker + (worker % kWorkerColours));
  }
  const CellList route = TraceRoute(router);
  PaintAll(&canvas, &route, canvas.scale < 3 ? 1 : 0, kRoute);
  Paint(&canvas, GetCell(map, query->start), 6, kStart);
  Paint(&canvas, GetCell(map, query->goal), 6, kGoal);
  Save(&canvas, path);
  free(canvas.pixels);
  free(route.cells);

  printf("%s: the route in black, from green (%d, %d) to red (%d, %d)\n", path,
         query->start.x, query->start.y, query->goal.x, query->goal.y);
  for (uint32_t worker = 0; worker < GetRouterWorkerCount(router); ++worker) {
    printf("  worker %" PRIu32 " explored %zu cells, in %s\n", worker,
           ExploredBy(router, worker)->count,
           kWorkerColourNames[worker % kWorkerColours]);
  }
}
