// A seeded generator whose results are the same with every standard library.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_RANDOM_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_RANDOM_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>
#include <string>

namespace takeaway {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t NextBits() { return engine_(); }
  // Both bounds are inclusive.
  size_t NextInRange(size_t min, size_t max) {
    return min + NextBits() % (max - min + 1);
  }
  // Returns true with probability 1 / `denominator`.
  bool IsOneIn(size_t denominator) { return NextBits() % denominator == 0; }
  // Returns 1 to `max`, with every order of magnitude about equally likely.
  size_t NextCount(size_t max) {
    while (max > 3 && !IsOneIn(3)) max /= 4;
    return NextInRange(1, max);
  }

  std::string NextBytes(size_t count) {
    std::string bytes(count, '\0');
    for (size_t offset = 0; offset < count; offset += sizeof(uint64_t)) {
      const uint64_t bits = NextBits();
      std::memcpy(&bytes[offset], &bits,
                  std::min(sizeof(bits), count - offset));
    }
    return bytes;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_RANDOM_H_
