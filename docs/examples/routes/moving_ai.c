#include "routes/moving_ai.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/fatal_error.h"

// Ground and swamp are free; out of bounds, trees and water are blocked.
static const char kFreeTerrain[] = ".GS";
static const char kAllTerrain[] = ".GS@OTW";

static void StartHeaderLine(TextReader* reader, const char* word) {
  if (ReadNextLine(reader)) {
    ExpectWord(reader, word);
  } else {
    Reject(reader, "the file ends before its \"%s\" line", word);
  }
}

static int32_t ParseSide(TextReader* reader, const char* name) {
  StartHeaderLine(reader, name);
  const uint32_t side = ReadNumber(reader, name, 1, kMaxMapSide);
  ExpectLineEnd(reader);
  return (int32_t)side;
}

static void ParseRow(TextReader* reader, size_t width, bool* is_free) {
  const char* row = ReadField(reader);
  const size_t cells = strspn(row, kAllTerrain);
  if (row[cells] != '\0') {
    Reject(reader, "cell %zu of the row is none of %s", cells + 1, kAllTerrain);
  } else if (cells != width) {
    Reject(reader, "the row has %zu cells, but the width is %zu", cells, width);
  } else {
    for (size_t x = 0; x < width; ++x) {
      is_free[x] = strchr(kFreeTerrain, row[x]) != nullptr;
    }
  }
  ExpectLineEnd(reader);
}

Map ParseMap(TextReader* reader) {
  Map map = {};
  StartHeaderLine(reader, "type");
  ExpectWord(reader, "octile");
  ExpectLineEnd(reader);
  map.height = ParseSide(reader, "height");
  map.width = ParseSide(reader, "width");
  StartHeaderLine(reader, "map");
  ExpectLineEnd(reader);

  const size_t width = (size_t)map.width;
  size_t capacity = 0;
  for (size_t y = 0; y < (size_t)map.height; ++y) {
    if (!ReadNextLine(reader)) {
      Reject(reader, "the file ends after %zu of %d rows", y, map.height);
      break;
    }
    map.is_free = GrowIfFull(map.is_free, y, &capacity, width * sizeof(bool));
    ParseRow(reader, width, map.is_free + (y * width));
  }
  if (ReadNextLine(reader)) {
    Reject(reader, "more rows than the height of %d", map.height);
  }
  return map;
}

// A map's name may hold spaces, so a query is read from its end.
static int32_t ReadLastNumber(TextReader* reader, const char* what,
                              int32_t max) {
  return (int32_t)ParseField(reader, what, ReadLastField(reader), 0,
                             (uint32_t)max);
}

static double ReadLastLength(TextReader* reader) {
  const char* field = ReadLastField(reader);
  char* end = nullptr;
  const double length = strtod(field, &end);
  if (*end != '\0' || !isfinite(length) || length < 0) {
    Reject(reader, "the length is \"%.40s\", not a number such as 12.5", field);
  }
  return length;
}

static void CheckPoint(TextReader* reader, const Map* map, const char* what,
                       Point point) {
  if (!IsFree(map, point)) {
    Reject(reader, "the %s (%d, %d) is not a free cell of the map", what,
           point.x, point.y);
  }
}

static Query ParseQuery(TextReader* reader, const Map* map) {
  if (CountRemainingFields(reader) < 9) {
    Reject(reader,
           "expected 9 fields: bucket, map, width, height, start x, start y, "
           "goal x, goal y, length");
  }
  Query query;
  ReadNumber(reader, "the bucket", 0, UINT32_MAX);
  query.length = ReadLastLength(reader);
  query.goal.y = ReadLastNumber(reader, "goal y", kMaxMapSide);
  query.goal.x = ReadLastNumber(reader, "goal x", kMaxMapSide);
  query.start.y = ReadLastNumber(reader, "start y", kMaxMapSide);
  query.start.x = ReadLastNumber(reader, "start x", kMaxMapSide);
  const int32_t height = ReadLastNumber(reader, "the height", kMaxMapSide);
  const int32_t width = ReadLastNumber(reader, "the width", kMaxMapSide);
  if (width != map->width || height != map->height) {
    Reject(reader, "the query is for a map of %d by %d, not %d by %d", width,
           height, map->width, map->height);
  }
  CheckPoint(reader, map, "start", query.start);
  CheckPoint(reader, map, "goal", query.goal);
  return query;
}

QueryList ParseScenarios(TextReader* reader, const Map* map) {
  QueryList list = {};
  StartHeaderLine(reader, "version");
  const char* version = ReadField(reader);
  if (strcmp(version, "1") != 0 && strcmp(version, "1.0") != 0) {
    Reject(reader, "the version is \"%.40s\", not 1", version);
  }
  ExpectLineEnd(reader);
  while (ReadNextLine(reader)) AppendQuery(&list, ParseQuery(reader, map));
  if (list.count == 0) Reject(reader, "the file ends with no query");
  return list;
}
