// The production form of core/sync/atomic.h. Include that instead.
#ifndef TAKEAWAY_CORE_SYNC_NATIVE_ATOMIC_H_
#define TAKEAWAY_CORE_SYNC_NATIVE_ATOMIC_H_

#include <atomic>
#include <cstdint>

#include "core/base/time.h"
#include "core/platform/futex.h"
#include "core/sync/race_detector.h"

namespace takeaway {

using MemoryOrder = std::memory_order;
inline constexpr MemoryOrder kRelaxed = std::memory_order_relaxed;
inline constexpr MemoryOrder kAcquire = std::memory_order_acquire;
inline constexpr MemoryOrder kRelease = std::memory_order_release;
inline constexpr MemoryOrder kAcqRel = std::memory_order_acq_rel;

// A std::atomic that reports its ordering to the host's ThreadSanitizer.
template <typename T>
class Atomic {
 public:
  Atomic() = default;
  constexpr explicit Atomic(T value) : value_(value) {}

  [[gnu::always_inline]] T Load(MemoryOrder order) const {
    return AfterRead(value_.load(order), order);
  }
  [[gnu::always_inline]] void Store(T value, MemoryOrder order) {
    BeforeWrite(order).store(value, order);
  }
  [[gnu::always_inline]] T Exchange(T value, MemoryOrder order) {
    return AfterRead(BeforeWrite(order).exchange(value, order), order);
  }
  // Strong. A failure updates `expected`, with the acquire part of `order`.
  [[gnu::always_inline]] bool CompareExchange(T& expected, T value,
                                              MemoryOrder order) {
    return AfterRead(
        BeforeWrite(order).compare_exchange_strong(expected, value, order),
        order);
  }
  [[gnu::always_inline]] T FetchAdd(T value, MemoryOrder order) {
    return AfterRead(BeforeWrite(order).fetch_add(value, order), order);
  }
  [[gnu::always_inline]] T FetchSub(T value, MemoryOrder order) {
    return AfterRead(BeforeWrite(order).fetch_sub(value, order), order);
  }
  [[gnu::always_inline]] T FetchOr(T value, MemoryOrder order) {
    return AfterRead(BeforeWrite(order).fetch_or(value, order), order);
  }
  [[gnu::always_inline]] T FetchAnd(T value, MemoryOrder order) {
    return AfterRead(BeforeWrite(order).fetch_and(value, order), order);
  }

  // For the per-task paths, which are disabled under a host's race detector.
  [[gnu::always_inline]] T LoadUnannotated(MemoryOrder order) const {
    return value_.load(order);
  }
  [[gnu::always_inline]] void StoreUnannotated(T value, MemoryOrder order) {
    value_.store(value, order);
  }

 private:
  [[gnu::always_inline]] std::atomic<T>& BeforeWrite(MemoryOrder order) {
    if (order != kRelaxed && order != kAcquire) AnnotateRelease(this);
    return value_;
  }
  template <typename Result>
  [[gnu::always_inline]] Result AfterRead(Result result,
                                          MemoryOrder order) const {
    if (order != kRelaxed && order != kRelease) AnnotateAcquire(this);
    return result;
  }

  std::atomic<T> value_{};
};

// Marks plain data that one thread at a time may use. The model checker reports
// a data race between two calls of RecordAccess that nothing orders.
struct RaceCheck {
  void RecordAccess() {}
};

// Orders earlier stores before later loads. Pairs with another FullFence.
inline void FullFence() {
#ifdef TAKEAWAY_THREAD_SANITIZER
  // The sanitizer has no fences; every read-modify-write is one in its runtime.
  std::atomic<int>().fetch_add(1, std::memory_order_seq_cst);
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

// As FullFence, but it emits no instruction and pairs only with
// IssueProcessFence.
inline void CompilerFence() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

// Blocks while `word` equals `expected`, until `deadline`. May return
// spuriously, and orders no memory.
inline void FutexWait(const Atomic<uint32_t>& word, uint32_t expected,
                      TimePoint deadline) {
  WaitOnFutex(&word, expected, deadline);
}
// Neither dereferences `word`, which may already have been freed.
inline void FutexWakeOne(const Atomic<uint32_t>* word) { WakeOneOnFutex(word); }
inline void FutexWakeAll(const Atomic<uint32_t>* word) { WakeAllOnFutex(word); }

// One iteration of a spin loop.
inline void CpuPause() {
#if defined(__x86_64__) || defined(__i386__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb");
#endif
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_NATIVE_ATOMIC_H_
