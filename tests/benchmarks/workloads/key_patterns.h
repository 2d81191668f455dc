// The keys of the sweep, as numbers below 2^31, lowest first.
#ifndef TESTS_BENCHMARKS_WORKLOADS_KEY_PATTERNS_H_
#define TESTS_BENCHMARKS_WORKLOADS_KEY_PATTERNS_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "tests/benchmarks/harness/mix.h"

namespace bench {

class KeyPattern {
 public:
  // In the order of PATTERNS in driver/sweep.py.
  enum Kind : uint8_t {
    kHold,       // the parent's key plus a random step
    kEqual,      // one key for all
    kSorted,     // each is worse than all before it
    kReversed,   // each is better than all before it
    kClustered,  // hold, drawn into tight clusters far apart
    kScales,     // hold, with steps of every order of magnitude
    kScattered,  // random, whatever the parent's key
  };

  // Steps shrink for a small backlog, so that its long chains stay in range.
  KeyPattern(Kind kind, uint32_t backlog, uint32_t pushes)
      : kind_(kind),
        backlog_(backlog),
        step_mask_(std::bit_floor(std::min<uint64_t>(
                       kMixRange, uint64_t{kMiddle} * backlog / pushes)) -
                   1) {}

  uint32_t MakeSeedKey(uint32_t index) const {
    if (kind_ == kSorted) return index;
    if (kind_ == kReversed) return kMiddle + backlog_ - index;
    return MakeChildKey(0, index);
  }

  // serial counts the pushes of one worker.
  uint32_t MakeChildKey(uint32_t parent, uint32_t serial) const {
    const uint32_t random = Mix(parent, serial);
    const uint32_t step = 1 + (random & step_mask_);
    switch (kind_) {
      case kHold:
        return (parent + step) & kKeyMask;
      case kEqual:
        return 1;
      case kSorted:
        return (parent + backlog_) & kKeyMask;
      case kReversed:
        return kMiddle - serial;
      case kClustered:
        return (((parent + step) | step_mask_ / 16) + 1 + (random % 8)) &
               kKeyMask;
      case kScales:
        return (parent + (step >> (random % 19))) & kKeyMask;
      case kScattered:
        return random;
    }
    __builtin_unreachable();
  }

 private:
  static constexpr uint32_t kMiddle = 1 << 30;
  static constexpr uint32_t kKeyMask = (2 * kMiddle) - 1;

  Kind kind_;
  uint32_t backlog_;
  uint32_t step_mask_;
};

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_KEY_PATTERNS_H_
