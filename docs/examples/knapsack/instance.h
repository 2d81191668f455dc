// Instances of the 0/1 knapsack problem.
#ifndef DOCS_EXAMPLES_KNAPSACK_INSTANCE_H_
#define DOCS_EXAMPLES_KNAPSACK_INSTANCE_H_

#include <stdint.h>

constexpr int kMaxItems = 200;

typedef struct Item {
  uint32_t weight;
  uint32_t value;
} Item;

typedef struct Instance {
  const char* kind;
  uint32_t capacity;
  uint32_t count;
  Item items[kMaxItems];  // The most value per weight first.
} Instance;

// The seed also picks how closely values follow weights.
Instance GenerateInstance(uint32_t count, uint64_t seed);

#endif  // DOCS_EXAMPLES_KNAPSACK_INSTANCE_H_
