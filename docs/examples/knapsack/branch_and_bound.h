// Best-first branch and bound on libtakeaway. A task is a pointer to a node on
// the heap, which either execute or drop frees.
#ifndef DOCS_EXAMPLES_KNAPSACK_BRANCH_AND_BOUND_H_
#define DOCS_EXAMPLES_KNAPSACK_BRANCH_AND_BOUND_H_

#include <stdint.h>

#include "knapsack/instance.h"

typedef struct Solution {
  uint32_t value;
  uint64_t nodes_made;
  uint64_t nodes_run;
  uint64_t nodes_dropped;
} Solution;

// With 0 workers there is one per CPU.
Solution SolveByBranchAndBound(const Instance* instance, uint32_t workers);

#endif  // DOCS_EXAMPLES_KNAPSACK_BRANCH_AND_BOUND_H_
