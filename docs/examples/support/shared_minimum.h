#ifndef DOCS_EXAMPLES_SUPPORT_SHARED_MINIMUM_H_
#define DOCS_EXAMPLES_SUPPORT_SHARED_MINIMUM_H_

#include <stdatomic.h>
#include <stdint.h>

// A number that workers only ever lower. Relaxed throughout: it guards no other
// data, and the end of tq_queue_run publishes its final value.
typedef _Atomic uint64_t SharedMinimum;

static inline uint64_t ReadMinimum(const SharedMinimum* minimum) {
  return atomic_load_explicit(minimum, memory_order_relaxed);
}

// Between runs only.
static inline void ResetMinimum(SharedMinimum* minimum, uint64_t value) {
  atomic_store_explicit(minimum, value, memory_order_relaxed);
}

// Returns what it was, which is above `value` only if this call lowered it.
static inline uint64_t LowerMinimum(SharedMinimum* minimum, uint64_t value) {
  uint64_t known = ReadMinimum(minimum);
  while (value < known && !atomic_compare_exchange_weak_explicit(
                              minimum, &known, value, memory_order_relaxed,
                              memory_order_relaxed)) {
  }
  return known;
}

#endif  // DOCS_EXAMPLES_SUPPORT_SHARED_MINIMUM_H_
