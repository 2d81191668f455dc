// Solves seeded knapsack instances, and checks each by dynamic programming.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "knapsack/branch_and_bound.h"
#include "support/fatal_error.h"
#include "support/options.h"

static uint32_t SolveByDynamicProgramming(const Instance* instance) {
  uint32_t* best = Allocate((size_t)instance->capacity + 1, sizeof *best);
  for (uint32_t i = 0; i < instance->count; ++i) {
    const Item item = instance->items[i];
    for (uint32_t remaining = instance->capacity; remaining >= item.weight;
         --remaining) {
      const uint32_t with_item = best[remaining - item.weight] + item.value;
      if (with_item > best[remaining]) best[remaining] = with_item;
    }
  }
  const uint32_t value = best[instance->capacity];
  free(best);
  return value;
}

static void Solve(uint32_t items, uint32_t seed, uint32_t workers) {
  const Instance instance = GenerateInstance(items, seed);
  const Solution found = SolveByBranchAndBound(&instance, workers);
  printf("%4" PRIu32 "  %-10s %7" PRIu32 " %10" PRIu64 " %10" PRIu64 "\n", seed,
         instance.kind, found.value, found.nodes_run, found.nodes_dropped);
  const uint32_t expected = SolveByDynamicProgramming(&instance);
  if (found.value != expected) {
    ExitWithError("dynamic programming finds %" PRIu32, expected);
  }
  if (found.nodes_made != found.nodes_run + found.nodes_dropped) {
    ExitWithError("%" PRIu64 " nodes were made", found.nodes_made);
  }
}

int main(int argc, char** argv) {
  uint32_t workers = 0;
  uint32_t items = 100;
  uint32_t instances = 12;
  const Option options[] = {
      MakeWorkersOption(&workers),
      {"items", "items in each instance", &items, 1, kMaxItems},
      {"instances", "solve seeds 1 to N", &instances, 1, 1000000},
      {},
  };
  const Command command = {
      "", "Solves 0/1 knapsack problems by best-first branch and bound.", 0,
      options};
  ParseCommand(&command, argc, argv);

  puts("seed  kind         value  nodes run    dropped");
  for (uint32_t seed = 1; seed <= instances; ++seed)
    Solve(items, seed, workers);
  puts("Every value matches dynamic programming, and every node was freed.");
  return 0;
}
