// The monotonic clock.
#ifndef TAKEAWAY_CORE_PLATFORM_CLOCK_H_
#define TAKEAWAY_CORE_PLATFORM_CLOCK_H_

#include "core/base/time.h"

namespace takeaway {

TimePoint ReadClock();

// Signals do not shorten the sleep.
void SleepFor(Duration duration);

// Reads the clock only for a timeout that is neither zero nor kNoTimeout.
inline TimePoint GetDeadline(Duration timeout) {
  if (timeout == kNoTimeout) return kNoDeadline;
  return timeout == 0ns ? TimePoint() : AddTimeout(ReadClock(), timeout);
}

inline bool HasPassed(TimePoint deadline) {
  return deadline != kNoDeadline && ReadClock() >= deadline;
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_CLOCK_H_
