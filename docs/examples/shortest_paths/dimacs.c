#include "shortest_paths/dimacs.h"

#include <inttypes.h>
#include <strings.h>

#include "support/input_file.h"

// Moves to the next line that is no comment, and takes its first field.
static const char* NextRecord(TextReader* reader) {
  while (ReadNextLine(reader)) {
    const char first = PeekField(reader);
    if (first != 'c' && first != 'C') return ReadField(reader);
  }
  return nullptr;
}

// Returns the number of arcs that the file announces.
static uint32_t ParseProblem(TextReader* reader, ArcList* list) {
  const char* kind = NextRecord(reader);
  if (kind == nullptr) {
    Reject(reader, "the file ends with no \"p sp NODES ARCS\" line");
    return 0;
  }
  if (strcasecmp(kind, "p") != 0) {
    Reject(reader, "expected \"p sp NODES ARCS\", found \"%.40s\"", kind);
  }
  ExpectWord(reader, "sp");
  list->nodes = ReadNumber(reader, "the node count", 1, kMaxNodes);
  const uint32_t arcs = ReadNumber(reader, "the arc count", 0, kMaxArcs);
  ExpectLineEnd(reader);
  return arcs;
}

ArcList ParseDimacs(TextReader* reader) {
  ArcList list = {};
  const uint32_t announced = ParseProblem(reader, &list);
  for (const char* kind = NextRecord(reader); kind != nullptr;
       kind = NextRecord(reader)) {
    if (strcasecmp(kind, "a") != 0) {
      Reject(reader, "expected \"a FROM TO WEIGHT\", found \"%.40s\"", kind);
    }
    if (list.count == announced) {
      Reject(reader, "more arcs than the %" PRIu32 " of the \"p\" line",
             announced);
    }
    ListedArc arc;
    arc.from = ReadNumber(reader, "the start node", 1, list.nodes) - 1;
    arc.to = ReadNumber(reader, "the end node", 1, list.nodes) - 1;
    arc.weight = ReadNumber(reader, "the weight", 0, UINT32_MAX);
    ExpectLineEnd(reader);
    AppendArc(&list, arc);
  }
  if (list.count < announced) {
    Reject(reader,
           "the file ends after %zu of the %" PRIu32 " arcs of the \"p\" line",
           list.count, announced);
  }
  return list;
}

Graph LoadDimacs(const char* path) {
  InputFile* input = OpenInput(path);
  ArcList list = ParseDimacs(&input->text);
  CloseInput(input);
  return BuildGraph(&list);
}
