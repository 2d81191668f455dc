#include "knapsack/instance.h"

#include <stdlib.h>

#include "support/random.h"

constexpr int kHeaviest = 1000;

// A value is this share of the weight, plus a random part below `spread`.
static const struct {
  const char* name;
  uint32_t share;
  uint32_t spread;
} kKinds[] = {
    {"subset sum", 1, 1}, {"unrelated", 0, 1000}, {"correlated", 1, 100}};

static int CompareDensity(const void* a, const void* b) {
  const Item* left = a;
  const Item* right = b;
  return (int)(right->value * left->weight) -
         (int)(left->value * right->weight);
}

Instance GenerateInstance(uint32_t count, uint64_t seed) {
  const size_t kind = seed % (sizeof kKinds / sizeof kKinds[0]);
  Instance instance = {.kind = kKinds[kind].name, .count = count};
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t weight = 1 + GenerateRandom(&seed, kHeaviest);
    const uint32_t extra = GenerateRandom(&seed, kKinds[kind].spread);
    instance.items[i] = (Item){weight, (weight * kKinds[kind].share) + extra};
    instance.capacity += weight / 2;
  }
  qsort(instance.items, count, sizeof(Item), CompareDensity);
  return instance;
}
