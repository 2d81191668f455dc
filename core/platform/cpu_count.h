// How many processors this process may use.
#ifndef TAKEAWAY_CORE_PLATFORM_CPU_COUNT_H_
#define TAKEAWAY_CORE_PLATFORM_CPU_COUNT_H_

#include <cstdint>
#include <optional>
#include <string>

namespace takeaway {

// The processors in the calling thread's affinity mask; at least 1.
uint32_t CountAffinityCpus();

// The tightest cgroup v1 or v2 quota on this process or its ancestors, rounded
// up. `root` is prepended to every path. May throw std::bad_alloc.
std::optional<uint32_t> CountQuotaCpus(const std::string& root);

// The lesser of the two. May throw std::bad_alloc.
uint32_t CountUsableCpus();

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_CPU_COUNT_H_
