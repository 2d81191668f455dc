// The map and scenario formats of the Moving AI pathfinding benchmarks. A
// result is complete unless the reader has failed. Free its array either way.
#ifndef DOCS_EXAMPLES_ROUTES_MOVING_AI_H_
#define DOCS_EXAMPLES_ROUTES_MOVING_AI_H_

#include "routes/map.h"
#include "support/text_reader.h"

// "type octile", "height N", "width N" and "map", then a line for each row.
Map ParseMap(TextReader* reader);

// "version 1", then a line for each query: bucket, map name, width, height,
// start x, start y, goal x, goal y and length.
QueryList ParseScenarios(TextReader* reader, const Map* map);

#endif  // DOCS_EXAMPLES_ROUTES_MOVING_AI_H_
