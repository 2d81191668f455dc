// The shortest-paths format of the 9th DIMACS Implementation Challenge: lines
// of "c COMMENT", one "p sp NODES ARCS", then "a FROM TO WEIGHT" for each arc,
// with nodes numbered from 1.
#ifndef DOCS_EXAMPLES_SHORTEST_PATHS_DIMACS_H_
#define DOCS_EXAMPLES_SHORTEST_PATHS_DIMACS_H_

#include "shortest_paths/graph.h"
#include "support/text_reader.h"

#ifdef __cplusplus
extern "C" {
#endif

// The list is complete unless the reader has failed. Free its arcs either way.
ArcList ParseDimacs(TextReader* reader);

// Dies with the line number and the cause if the file is malformed.
Graph LoadDimacs(const char* path);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SHORTEST_PATHS_DIMACS_H_
