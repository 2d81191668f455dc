#include "core/platform/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace takeaway {

void WaitOnFutex(const void* address, uint32_t expected, TimePoint deadline) {
  // The bitset form takes an absolute time, which signals cannot extend.
  const Duration time = deadline.time_since_epoch();
  const timespec limit = {.tv_sec = time / 1s, .tv_nsec = (time % 1s).count()};
  syscall(SYS_futex, address, FUTEX_WAIT_BITSET_PRIVATE, expected,
          deadline == kNoDeadline ? nullptr : &limit, nullptr,
          FUTEX_BITSET_MATCH_ANY);
}

void WakeOneOnFutex(const void* address) {
  syscall(SYS_futex, address, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
}

void WakeAllOnFutex(const void* address) {
  syscall(SYS_futex, address, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace takeaway
