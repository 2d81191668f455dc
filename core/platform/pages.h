// Memory straight from the kernel. Unlike free, UnmapPages returns it at once.
#ifndef TAKEAWAY_CORE_PLATFORM_PAGES_H_
#define TAKEAWAY_CORE_PLATFORM_PAGES_H_

#include <cstddef>

namespace takeaway {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// Returns resident, zeroed pages, or null. A request of kHugePageBytes uses a
// huge page if the system has one.
void* MapPages(size_t bytes);
void UnmapPages(void* pages, size_t bytes);

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_PAGES_H_
