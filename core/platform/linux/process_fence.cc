#include "core/platform/process_fence.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/platform/clock.h"

namespace takeaway {
namespace {

// Longer than a timer tick at the lowest rate that Linux offers.
constexpr Duration kStoreBufferDrainTime = 11ms;

bool CallMembarrier(int command) {
  return syscall(SYS_membarrier, command, 0, 0) == 0;
}

}  // namespace

bool RegisterProcessFence() {
  return CallMembarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
}

void IssueProcessFence() {
  if (CallMembarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
  // The kernel is out of memory, or a seccomp filter was installed after the
  // registration. Sleeping is a full fence for this thread, and lasts until
  // every other processor has drained its store buffer.
  SleepFor(kStoreBufferDrainTime);
}

}  // namespace takeaway
