// Durations, and points on the monotonic clock.
#ifndef TAKEAWAY_CORE_BASE_TIME_H_
#define TAKEAWAY_CORE_BASE_TIME_H_

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace takeaway {

// NOLINTNEXTLINE(google-build-using-namespace): it holds only literals.
using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::time_point<std::chrono::steady_clock, Duration>;

inline constexpr Duration kNoTimeout = Duration::max();
inline constexpr TimePoint kNoDeadline = TimePoint::max();

// A timeout of 292 years or more becomes kNoTimeout.
constexpr Duration ToTimeout(uint64_t nanoseconds) {
  return Duration(std::min<uint64_t>(nanoseconds, kNoTimeout.count()));
}

// Saturates at kNoDeadline.
constexpr TimePoint AddTimeout(TimePoint start, Duration timeout) {
  return timeout >= kNoDeadline - start ? kNoDeadline : start + timeout;
}

// Never negative, although `start` may come from another thread that read the
// clock after `now`.
constexpr Duration GetElapsed(TimePoint start, TimePoint now) {
  return std::max(now - start, Duration::zero());
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_TIME_H_
