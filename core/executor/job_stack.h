// A lock-free list of jobs, which any thread pushes to and which is emptied all
// at once. Nothing is ever popped singly, so there is no ABA problem.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_STACK_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_STACK_H_

#include <cstdint>
#include <optional>
#include <utility>

#include "core/base/compiler.h"
#include "core/executor/job.h"

namespace takeaway {

// `kNext` is the member of Job that links it. The low bits of its head are
// flags, which its user defines. A job in it is not retained on its behalf.
template <auto kNext>
class alignas(kCacheLineBytes) JobStack {
 public:
  static constexpr uintptr_t kFlagMask = alignof(Job) - 1;

  // The newest job, and the flags.
  struct Head {
    Job* job() const { return reinterpret_cast<Job*>(word & ~kFlagMask); }
    bool HasFlag(uintptr_t flags) const { return (word & flags) != 0; }

    uintptr_t word;
  };

  Head LoadHead() const { return {head_.Load(kRelaxed)}; }
  bool empty() const { return LoadHead().job() == nullptr; }

  // Pushes `job` if the head is still `expected`. Otherwise updates `expected`.
  bool TryPush(Job& job, Head& expected) {
    GetNext(job) = expected.job();
    return head_.CompareExchange(
        expected.word,
        reinterpret_cast<uintptr_t>(&job) | (expected.word & kFlagMask),
        kAcqRel);
  }
  // Returns the previous head.
  Head Push(Job& job) {
    Head head = LoadHead();
    while (!TryPush(job, head)) {
    }
    return head;
  }

  void SetFlags(uintptr_t flags) { head_.FetchOr(flags, kAcqRel); }
  // Does nothing unless `job` is the newest and no flag is set.
  void SetFlagsIfNewest(Job& job, uintptr_t flags) {
    auto expected = reinterpret_cast<uintptr_t>(&job);
    head_.CompareExchange(expected, expected | flags, kAcqRel);
  }

  // Removes every job, clears the flags that are not in `kept_flags`, and
  // returns the previous head.
  Head TakeAll(uintptr_t kept_flags = 0) {
    return {head_.FetchAnd(kept_flags, kAcqRel)};
  }

  // For the jobs that TakeAll returned.
  static Job*& GetNext(Job& job) { return job.*kNext; }
  // Reverses their chain, and returns its new first job.
  static Job* Reverse(Job* newest) {
    Job* oldest = nullptr;
    while (newest != nullptr) {
      Job* const job = std::exchange(newest, GetNext(*newest));

      GetNext(*job) = std::exchange(oldest, job);
    }
    return oldest;
  }

 private:
  // The release in TryPush pairs with the acquire in TakeAll.
  Atomic<uintptr_t> head_{0};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_STACK_H_
