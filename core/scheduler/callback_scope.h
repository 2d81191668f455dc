// Records whose callbacks the calling thread is inside, so that a call that
// would wait for itself can be refused. The scopes of a thread form a stack.
#ifndef TAKEAWAY_CORE_SCHEDULER_CALLBACK_SCOPE_H_
#define TAKEAWAY_CORE_SCHEDULER_CALLBACK_SCOPE_H_

#include <utility>

#include "core/platform/thread.h"

namespace takeaway {

class CallbackScope {
 public:
  // `context` is any value that `owner` needs to find again on this thread.
  explicit CallbackScope(const void* owner, void* context = nullptr)
      : owner_(owner),
        context_(context),
        innermost_(GetThreadLocalPointer()),
        outer_(static_cast<CallbackScope*>(std::exchange(innermost_, this))) {}
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;
  ~CallbackScope() { innermost_ = outer_; }

  // Returns the innermost scope of `owner` on the calling thread, or null.
  static const CallbackScope* Find(const void* owner) {
    const auto* scope = static_cast<CallbackScope*>(GetThreadLocalPointer());
    while (scope != nullptr && scope->owner_ != owner) scope = scope->outer_;
    return scope;
  }

  void* context() const { return context_; }

 private:
  const void* const owner_;
  void* const context_;
  void*& innermost_;
  CallbackScope* const outer_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_CALLBACK_SCOPE_H_
