// The model checker's replacement for core/sync/native_atomic.h, implemented in
// relacy.cc. Include core/sync/atomic.h instead.
#ifndef TAKEAWAY_TESTS_MODEL_CHECKER_ATOMIC_H_
#define TAKEAWAY_TESTS_MODEL_CHECKER_ATOMIC_H_

#include <cstdint>
#include <source_location>
#include <type_traits>

#include "core/base/time.h"

namespace takeaway {

enum MemoryOrder : uint8_t { kRelaxed, kAcquire, kRelease, kAcqRel, kSeqCst };

namespace model {

// The source line that a failure's history shows for a step.
struct CallSite : std::source_location {
  // NOLINTNEXTLINE(google-explicit-constructor): a default argument of {}.
  CallSite(std::source_location caller = current()) noexcept
      : source_location(caller) {}
};

// A word of the checker's memory. Every access must happen after its
// construction and before its destruction.
class Location {
 public:
  enum class Operator : uint8_t { kExchange, kAdd, kOr, kAnd };

  explicit Location(uint64_t value);
  Location(const Location&) = delete;
  Location& operator=(const Location&) = delete;
  ~Location();

  uint64_t LoadWord(MemoryOrder order, CallSite site) const;
  void Store(uint64_t value, MemoryOrder order, CallSite site);
  uint64_t Modify(Operator rmw_operator, uint64_t operand, MemoryOrder order,
                  CallSite site);
  bool CompareExchange(uint64_t& expected, uint64_t value, MemoryOrder order,
                       CallSite site);
  // A non-atomic write: any access that is not ordered with it is a data race.
  void Write(CallSite site);
  void Wait(uint64_t expected, TimePoint deadline, CallSite site) const;

 private:
  uint32_t index_;
};

}  // namespace model

template <typename T>
class Atomic : public model::Location {
  using CallSite = model::CallSite;

 public:
  Atomic() : Location(0) {}
  explicit Atomic(T value) : Location(Encode(value)) {}

  T Load(MemoryOrder order, CallSite site = {}) const {
    return Decode(LoadWord(order, site));
  }
  void Store(T value, MemoryOrder order, CallSite site = {}) {
    Location::Store(Encode(value), order, site);
  }
  T Exchange(T value, MemoryOrder order, CallSite site = {}) {
    return Decode(Modify(Operator::kExchange, Encode(value), order, site));
  }
  bool CompareExchange(T& expected, T value, MemoryOrder order,
                       CallSite site = {}) {
    uint64_t found = Encode(expected);
    const bool stored =
        Location::CompareExchange(found, Encode(value), order, site);
    expected = Decode(found);
    return stored;
  }
  T FetchAdd(T value, MemoryOrder order, CallSite site = {}) {
    return Decode(Modify(Operator::kAdd, Encode(value), order, site));
  }
  T FetchSub(T value, MemoryOrder order, CallSite site = {}) {
    return Decode(Modify(Operator::kAdd, -Encode(value), order, site));
  }
  T FetchOr(T value, MemoryOrder order, CallSite site = {}) {
    return Decode(Modify(Operator::kOr, Encode(value), order, site));
  }
  T FetchAnd(T value, MemoryOrder order, CallSite site = {}) {
    return Decode(Modify(Operator::kAnd, Encode(value), order, site));
  }
  T LoadUnannotated(MemoryOrder order, CallSite site = {}) const {
    return Load(order, site);
  }
  void StoreUnannotated(T value, MemoryOrder order, CallSite site = {}) {
    Store(value, order, site);
  }

 private:
  static uint64_t Encode(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<uintptr_t>(value);
    } else if constexpr (std::is_same_v<T, TimePoint>) {
      return static_cast<uint64_t>(value.time_since_epoch().count());
    } else {
      return static_cast<uint64_t>(value);
    }
  }
  static T Decode(uint64_t word) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(word);
    } else if constexpr (std::is_same_v<T, TimePoint>) {
      return TimePoint(Duration(static_cast<Duration::rep>(word)));
    } else {
      return static_cast<T>(word);
    }
  }
};

class RaceCheck {
 public:
  void RecordAccess(model::CallSite site = {}) { location_.Write(site); }

 private:
  model::Location location_{0};
};

void FullFence(model::CallSite site = {});
void CompilerFence(model::CallSite site = {});

inline void FutexWait(const Atomic<uint32_t>& word, uint32_t expected,
                      TimePoint deadline, model::CallSite site = {}) {
  word.Wait(expected, deadline, site);
}
void FutexWakeOne(const model::Location* word, model::CallSite site = {});
void FutexWakeAll(const model::Location* word, model::CallSite site = {});

void CpuPause(model::CallSite site = {});

inline bool HasHostRaceDetector() { return false; }

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_MODEL_CHECKER_ATOMIC_H_
