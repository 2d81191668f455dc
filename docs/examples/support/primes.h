// The heavy work of several examples: slow on purpose, and easy to check.
#ifndef DOCS_EXAMPLES_SUPPORT_PRIMES_H_
#define DOCS_EXAMPLES_SUPPORT_PRIMES_H_

#include <stdint.h>

static inline bool IsPrime(uint32_t number) {
  for (uint32_t factor = 2; (uint64_t)factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return number >= 2;
}

static inline uint32_t CountPrimes(uint32_t first, uint32_t end) {
  uint32_t primes = 0;
  for (uint32_t number = first; number < end; ++number)
    primes += IsPrime(number);
  return primes;
}

#endif  // DOCS_EXAMPLES_SUPPORT_PRIMES_H_
