// Seeded numbers that are the same on every platform.
#ifndef DOCS_EXAMPLES_SUPPORT_RANDOM_H_
#define DOCS_EXAMPLES_SUPPORT_RANDOM_H_

#include <stdint.h>

// 0 to bound - 1, from the high bits of a linear congruential generator.
static inline uint32_t GenerateRandom(uint64_t* state, uint32_t bound) {
  *state = (*state * UINT64_C(6364136223846793005)) + 1;
  return (uint32_t)(((*state >> 32) * bound) >> 32);
}

#endif  // DOCS_EXAMPLES_SUPPORT_RANDOM_H_
