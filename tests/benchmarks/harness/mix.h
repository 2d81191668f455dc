// The one source of pseudo-random numbers; every language has the same.
#ifndef TESTS_BENCHMARKS_HARNESS_MIX_H_
#define TESTS_BENCHMARKS_HARNESS_MIX_H_

#include <cstdint>

namespace bench {

inline constexpr uint32_t kMixRange = 1 << 20;

// A number below kMixRange.
constexpr uint32_t Mix(uint32_t key, uint32_t id) {
  const uint64_t x = (uint64_t{id} << 32 | key) * 0x9E3779B97F4A7C15;
  return (x ^ x >> 32) * 0xD6E8FEB86659FD93 >> 44;
}

}  // namespace bench

#endif  // TESTS_BENCHMARKS_HARNESS_MIX_H_
