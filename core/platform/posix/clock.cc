#include "core/platform/clock.h"

#include <cstdint>
#include <ctime>

#include "core/platform/futex.h"

namespace takeaway {

TimePoint ReadClock() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return TimePoint(std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec));
}

// Unlike nanosleep, a futex wait is not a pthread cancellation point.
void SleepFor(Duration duration) {
  const uint32_t word = 0;
  const TimePoint deadline = AddTimeout(ReadClock(), duration);
  do {
    WaitOnFutex(&word, 0, deadline);
  } while (!HasPassed(deadline));
}

}  // namespace takeaway
