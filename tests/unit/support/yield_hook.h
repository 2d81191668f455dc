// Replaces a yield, through the linker's wrapper of sched_yield.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_YIELD_HOOK_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_YIELD_HOOK_H_

#include <functional>

namespace takeaway {

// The calling thread's next yield calls `hook` instead. Null cancels that.
void SetYieldHook(std::function<void()> hook);

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_YIELD_HOOK_H_
