// Waiting for another thread to finish a few instructions.
#ifndef TAKEAWAY_CORE_SYNC_BACKOFF_H_
#define TAKEAWAY_CORE_SYNC_BACKOFF_H_

#include <cstdint>

#include "core/base/tuning.h"
#include "core/platform/clock.h"
#include "core/platform/thread.h"
#include "core/sync/atomic.h"

namespace takeaway {

// Iterations of a spin loop before its thread yields or blocks.
inline constexpr uint32_t kMaxSpinCount =
    Tune<uint32_t>(128, {.stress = 0, .model = 1});

// Spins, then yields, then sleeps: a yield never gives the processor to a
// thread of lower real-time priority.
class Backoff {
 public:
  void Wait() {
    ++wait_count_;
    if (wait_count_ <= kMaxSpinCount) {
      CpuPause();
    } else if (wait_count_ <= 2 * kMaxSpinCount) {
      YieldCpu();
    } else {
      SleepFor(kSleepTime);
    }
  }

 private:
  static constexpr Duration kSleepTime =
      Tune<Duration>(50us, {.stress = 0ns, .model = 8ns});

  uint64_t wait_count_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_BACKOFF_H_
