// A number that one thread at a time writes, and any thread reads.
#ifndef TAKEAWAY_CORE_METRICS_COUNTER_H_
#define TAKEAWAY_CORE_METRICS_COUNTER_H_

#include <cstdint>

#include "core/sync/atomic.h"

namespace takeaway {

// Relaxed, since no reader accesses other memory because of its value.
class Counter {
 public:
  void Add(uint64_t amount = 1) { Set(value() + amount); }
  void Subtract(uint64_t amount = 1) { Set(value() - amount); }
  void Set(uint64_t value) { value_.Store(value, kRelaxed); }
  uint64_t value() const { return value_.Load(kRelaxed); }

 private:
  Atomic<uint64_t> value_{0};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_METRICS_COUNTER_H_
