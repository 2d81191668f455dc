// A generated map with queries, for when no files are given.
#ifndef DOCS_EXAMPLES_ROUTES_TOWN_H_
#define DOCS_EXAMPLES_ROUTES_TOWN_H_

#include "routes/map.h"

// Buildings of random size, with the top rows left free.
Map GenerateTown(void);

// Their lengths come from a sequential Dijkstra.
QueryList GenerateQueries(const Map* town);

#endif  // DOCS_EXAMPLES_ROUTES_TOWN_H_
