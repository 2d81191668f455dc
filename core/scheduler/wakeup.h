// Which idle workers must see a change in a scheduler's state.
#ifndef TAKEAWAY_CORE_SCHEDULER_WAKEUP_H_
#define TAKEAWAY_CORE_SCHEDULER_WAKEUP_H_

#include <cstdint>

namespace takeaway {

// TerminationDetector returns one, for its caller to pass to IdleWorkers::Wake.
enum class [[nodiscard]] Wakeup : uint8_t {
  kNone,
  kRunCaller,  // worker 0, whose run has ended
  kAll,
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WAKEUP_H_
