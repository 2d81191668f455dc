#include "tests/unit/support/yield_hook.h"

#include <sched.h>

#include <utility>

namespace takeaway {
namespace {

thread_local std::function<void()> yield_hook;

}  // namespace

void SetYieldHook(std::function<void()> hook) { yield_hook = std::move(hook); }

}  // namespace takeaway

extern "C" {
decltype(sched_yield) __real_sched_yield;
int __wrap_sched_yield() {
  if (!takeaway::yield_hook) return __real_sched_yield();
  std::exchange(takeaway::yield_hook, nullptr)();
  return 0;
}
}
