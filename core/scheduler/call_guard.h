// Delays a scheduler's destruction until the end of a call whose effect another
// thread can see, and act on, before the call returns.
#ifndef TAKEAWAY_CORE_SCHEDULER_CALL_GUARD_H_
#define TAKEAWAY_CORE_SCHEDULER_CALL_GUARD_H_

#include <cstdint>

#include "core/base/compiler.h"
#include "core/sync/atomic.h"
#include "core/sync/backoff.h"

namespace takeaway {

class alignas(kCacheLineBytes) ActiveCalls {
 public:
  void Add() { count_.FetchAdd(1, kRelaxed); }
  void Remove() { count_.FetchSub(1, kRelease); }
  void WaitUntilNone() const {
    for (Backoff backoff; count_.Load(kAcquire) != 0;) backoff.Wait();
  }

 private:
  // The release in Remove pairs with the acquire in WaitUntilNone.
  Atomic<uint32_t> count_{0};
};

// Construct it before the call's effect becomes visible.
class CallGuard {
 public:
  explicit CallGuard(ActiveCalls& calls) : calls_(calls) { calls_.Add(); }
  CallGuard(const CallGuard&) = delete;
  CallGuard& operator=(const CallGuard&) = delete;
  ~CallGuard() { calls_.Remove(); }

 private:
  ActiveCalls& calls_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_CALL_GUARD_H_
