// Sums intervals of time. One thread at a time starts and stops it, and any
// thread reads it.
#ifndef TAKEAWAY_CORE_METRICS_STOPWATCH_H_
#define TAKEAWAY_CORE_METRICS_STOPWATCH_H_

#include <algorithm>
#include <cstdint>

#include "core/metrics/counter.h"
#include "core/platform/clock.h"
#include "core/sync/atomic.h"

namespace takeaway {

class Stopwatch {
 public:
  void Start(TimePoint now) {
    if (!is_running()) word_.Subtract(Encode(now) - 1);
  }
  void Stop(TimePoint now) {
    if (is_running()) word_.Add(Encode(now) - 1);
  }

  // Includes the open interval. The result never decreases, although a Stop may
  // carry a time earlier than a concurrent read's.
  uint64_t ReadNanoseconds() const {
    const uint64_t word = word_.value();
    const uint64_t total =
        (word % 2 == 1 ? word + Encode(ReadClock()) : word) / 2;
    uint64_t max_read = max_read_.Load(kRelaxed);
    while (max_read < total &&
           !max_read_.CompareExchange(max_read, total, kRelaxed)) {
    }
    return std::max(max_read, total);
  }

 private:
  static uint64_t Encode(TimePoint time) {
    return 2 * static_cast<uint64_t>(time.time_since_epoch().count());
  }
  bool is_running() const { return word_.value() % 2 == 1; }

  // One word, so that a reader needs no lock. Stopped, it is twice the total.
  // Running, it is that minus twice the start time, plus one.
  Counter word_;
  mutable Atomic<uint64_t> max_read_{0};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_METRICS_STOPWATCH_H_
