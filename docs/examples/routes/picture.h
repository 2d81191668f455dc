// Draws a search: the map, who explored where, and the route.
#ifndef DOCS_EXAMPLES_ROUTES_PICTURE_H_
#define DOCS_EXAMPLES_ROUTES_PICTURE_H_

#include "routes/map.h"
#include "routes/router.h"

// Answers the query, writes a PNG of that search, and prints its legend.
void DrawSearch(Router* router, const Map* map, const Query* query,
                const char* path);

#endif  // DOCS_EXAMPLES_ROUTES_PICTURE_H_
