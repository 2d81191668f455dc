// Blocking on a 32-bit word. Use it through core/sync/atomic.h.
#ifndef TAKEAWAY_CORE_PLATFORM_FUTEX_H_
#define TAKEAWAY_CORE_PLATFORM_FUTEX_H_

#include <cstdint>

#include "core/base/time.h"

namespace takeaway {

// Blocks while the word at `address` equals `expected`, until `deadline`. May
// return spuriously.
void WaitOnFutex(const void* address, uint32_t expected, TimePoint deadline);

// Neither dereferences `address`, so the word may already have been freed.
void WakeOneOnFutex(const void* address);
void WakeAllOnFutex(const void* address);

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_FUTEX_H_
