// Time, in nanoseconds.
#ifndef TESTS_BENCHMARKS_HARNESS_CLOCK_H_
#define TESTS_BENCHMARKS_HARNESS_CLOCK_H_

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <thread>
#include <vector>

namespace bench {

inline constexpr uint64_t kMicrosecond = 1000;
inline constexpr uint64_t kMillisecond = 1000 * kMicrosecond;

inline uint64_t Now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now;
  clock_gettime(clock, &now);
  return (now.tv_sec * 1000 * kMillisecond) + now.tv_nsec;
}

// Keeps the CPU busy, and returns how long that really took.
inline uint64_t Spin(uint64_t duration) {
  const uint64_t start = Now();
  uint64_t elapsed = 0;
  while (elapsed < duration) elapsed = Now() - start;
  return elapsed;
}

inline void Sleep(uint64_t duration) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(duration));
}

inline uint64_t ComputeP99(std::vector<uint64_t> delays) {
  std::ranges::sort(delays);
  return delays[(delays.size() - 1) * 99 / 100];
}

}  // namespace bench

#endif  // TESTS_BENCHMARKS_HARNESS_CLOCK_H_
