#include "tests/benchmarks/workloads/uneven.h"

#include <algorithm>
#include <random>

namespace bench {

std::vector<uint64_t> GenerateDurations(const Request& request) {
  const uint64_t longest = request.GetNumber("longest_us") * kMicrosecond;
  const uint64_t each = request.GetNumber("each_ms") * kMillisecond;
  std::vector<uint64_t> durations;
  for (uint64_t length = kMicrosecond; length <= longest; length *= 10) {
    durations.insert(durations.end(), each / length, length);
  }
  std::ranges::shuffle(durations, std::mt19937(request.GetNumber("repeat")));
  return durations;
}

}  // namespace bench
