// Answers route queries with A*, and checks each length.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "routes/moving_ai.h"
#include "routes/picture.h"
#include "routes/router.h"
#include "routes/town.h"
#include "support/clock.h"
#include "support/fatal_error.h"
#include "support/input_file.h"
#include "support/options.h"

// One line that rewrites itself on a terminal, and ten lines in a log.
static void ShowProgress(size_t done, size_t total) {
  const bool terminal = isatty(STDERR_FILENO);
  const size_t steps = terminal ? 200 : 10;
  if (done * steps / total == (done - 1) * steps / total) return;
  fprintf(stderr, "%zu of %zu routes (%zu%%)%c", done, total,
          100 * done / total, terminal && done < total ? '\r' : '\n');
}

// Returns how many lengths are as expected, and prints the others.
static size_t AnswerAll(Router* router, const QueryList* list,
                        double tolerance) {
  size_t matches = 0;
  for (size_t i = 0; i < list->count; ++i) {
    const Query* query = &list->queries[i];
    const uint64_t cost = FindRoute(router, query->start, query->goal);
    if (cost == NO_ROUTE) {
      printf("Query %zu has no route, not one of %.8f.\n", i + 1,
             query->length);
    } else if (fabs(CostToLength(cost) - query->length) > tolerance) {
      printf("Query %zu has length %.8f, not %.8f.\n", i + 1,
             CostToLength(cost), query->length);
    } else {
      ++matches;
    }
    ShowProgress(i + 1, list->count);
  }
  return matches;
}

static const Query* Longest(const QueryList* list) {
  const Query* longest = list->queries;
  for (size_t i = 1; i < list->count; ++i) {
    if (list->queries[i].length > longest->length) longest = &list->queries[i];
  }
  return longest;
}

static void Load(char** paths, Map* map, QueryList* list) {
  if (paths[1] == nullptr)
    ExitWithError("give the map's scenario file after the map");
  InputFile* input = OpenInput(paths[0]);
  *map = ParseMap(&input->text);
  CloseInput(input);
  input = OpenInput(paths[1]);
  *list = ParseScenarios(&input->text, map);
  CloseInput(input);
}

int main(int argc, char** argv) {
  uint32_t workers = 0;
  uint32_t decimals = 5;
  const char* picture = nullptr;
  const Option options[] = {
      MakeWorkersOption(&workers),
      {"decimals", "lengths must match to N places", &decimals, 0, 8},
      {"picture", "draw the longest route in this PNG file", .text = &picture},
      {},
  };
  const Command command = {
      "[FILE.map FILE.scen]",
      "Answers the route queries of a Moving AI map and scenario file (plain,\n"
      ".xz, .gz or .bz2), or else of a generated town.",
      2, options};
  char** paths = ParseCommand(&command, argc, argv);

  Map map;
  QueryList list;
  if (paths[0] != nullptr) {
    Load(paths, &map, &list);
  } else {
    map = GenerateTown();
    list = GenerateQueries(&map);
  }
  Router* router = CreateRouter(&map, workers);
  printf("%s: %d by %d cells. Workers: %" PRIu32 ".\n",
         paths[0] != nullptr ? paths[0] : "A generated town", map.width,
         map.height, GetRouterWorkerCount(router));
  if (picture != nullptr) DrawSearch(router, &map, Longest(&list), picture);
  fflush(stdout);

  const double start = GetTimeMs();
  const size_t matches = AnswerAll(router, &list, pow(0.1, decimals));
  printf("%zu of %zu lengths match, at %.3f ms a route.\n", matches, list.count,
         (GetTimeMs() - start) / (double)list.count);
  if (matches < list.count) {
    ExitWithError(
        "some lengths differ; if the file rounds them to fewer than %" PRIu32
        " places, use --decimals",
        decimals);
  }
  DestroyRouter(router);
  free(list.queries);
  free(map.is_free);
  return 0;
}
