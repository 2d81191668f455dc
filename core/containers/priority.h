// The two kinds of priority: a Key, which is a number inside each task, and a
// Comparator, which is the user's function. Both have Compare(a, b), which is
// positive if task `a` runs before task `b`, and Dispatch(body), which calls
// `body` with a form that is specialised for loops over many tasks.
#ifndef TAKEAWAY_CORE_CONTAINERS_PRIORITY_H_
#define TAKEAWAY_CORE_CONTAINERS_PRIORITY_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace takeaway {

// A key of any type and direction, mapped to an unsigned integer so that the
// lowest rank runs first. A lower rank is called better.
using Rank = uint64_t;
inline constexpr Rank kWorstRank = UINT64_MAX;

// Both bounds are inclusive. The default range is empty.
struct RankRange {
  void Include(RankRange other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }

  Rank low = kWorstRank;
  Rank high = 0;
};

enum class KeyType : uint32_t { kNone, kU32, kU64, kI32, kI64, kF32, kF64 };

inline size_t GetKeyBytes(KeyType type) {
  return type == KeyType::kU32 || type == KeyType::kI32 || type == KeyType::kF32
             ? 4
             : 8;
}

// A Key whose type is known at compile time. `Bits` is the unsigned integer of
// the same width.
template <typename Bits, bool kIsFloat>
struct TypedKey {
  // Both floating-point zeros have the same rank, and NaN has the worst.
  [[gnu::always_inline]] Bits GetValueRank(const char* value) const {
    Bits bits;
    std::memcpy(&bits, value, sizeof(bits));
    if constexpr (!kIsFloat) return bits ^ xor_mask;
    using Float = std::conditional_t<sizeof(Bits) == 4, float, double>;
    constexpr auto kInfinity =
        std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
    constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
    const Bits magnitude = bits & ~kSign;
    const Bits ascending = bits < kSign ? kSign + magnitude : kSign - magnitude;
    return magnitude > kInfinity ? static_cast<Bits>(-1) : ascending ^ xor_mask;
  }
  [[gnu::always_inline]] Bits GetRank(const char* task) const {
    return GetValueRank(task + offset);
  }
  [[gnu::always_inline]] int Compare(const char* a, const char* b) const {
    return GetRank(a) < GetRank(b) ? 1 : 0;
  }

  size_t offset;
  Bits xor_mask;
};

class Key {
 public:
  Key() = default;
  Key(KeyType type, size_t offset, bool lowest_first)
      : offset_(static_cast<uint32_t>(offset)),
        is_64_bit_(GetKeyBytes(type) == 8),
        is_float_(type == KeyType::kF32 || type == KeyType::kF64) {
    if (type == KeyType::kI32 || type == KeyType::kI64) {
      xor_mask_ = max_rank() / 2 + 1;
    }
    if (!lowest_first) xor_mask_ ^= max_rank();
  }

  Rank max_rank() const { return is_64_bit_ ? UINT64_MAX : UINT32_MAX; }

  // Calls `body` with a TypedKey.
  template <typename Body>
  [[gnu::always_inline]] auto Dispatch(Body body) const {
    if (is_float_) [[unlikely]] {
      return is_64_bit_ ? body(ToTyped<uint64_t, true>())
                        : body(ToTyped<uint32_t, true>());
    }
    return is_64_bit_ ? body(ToTyped<uint64_t, false>())
                      : body(ToTyped<uint32_t, false>());
  }

  [[gnu::always_inline]] Rank GetRank(const char* task) const {
    return GetValueRank(task + offset_);
  }
  // `value` points to a key alone, and need not be aligned.
  [[gnu::always_inline]] Rank GetValueRank(const char* value) const {
    return Dispatch(
        [value](auto key) -> Rank { return key.GetValueRank(value); });
  }
  [[gnu::always_inline]] int Compare(const char* a, const char* b) const {
    return GetRank(a) < GetRank(b) ? 1 : 0;
  }

 private:
  template <typename Bits, bool kIsFloat>
  TypedKey<Bits, kIsFloat> ToTyped() const {
    return {offset_, static_cast<Bits>(xor_mask_)};
  }

  // Inverts the sign bit of a signed integer, and then every bit if the highest
  // key runs first.
  Rank xor_mask_ = 0;
  uint32_t offset_ = 0;
  bool is_64_bit_ = false;
  bool is_float_ = false;
};

// `compare` is the user's code. It may throw or be inconsistent, and it may be
// called only with tasks that are still queued.
struct Comparator {
  // A Comparator whose direction is known at compile time.
  template <bool kLowestFirst>
  struct Directed {
    [[gnu::always_inline]] int Compare(const char* a, const char* b) const {
      try {
        return compare(kLowestFirst ? b : a, kLowestFirst ? a : b, user);
      } catch (...) {
        parent.on_exception(parent.exception_context);
        return 0;
      }
    }

    const Comparator& parent;
    // These copies save a loop the register that would point to `parent`.
    int (*compare)(const void* a, const void* b, void* user) = parent.compare;
    void* user = parent.user;
  };

  // Calls `body` with a Directed.
  template <typename Body>
  [[gnu::always_inline]] auto Dispatch(Body body) const {
    return lowest_first ? body(Directed<true>{*this})
                        : body(Directed<false>{*this});
  }

  [[gnu::always_inline]] int Compare(const char* a, const char* b) const {
    return Directed<false>{*this}.Compare(lowest_first ? b : a,
                                          lowest_first ? a : b);
  }

  int (*compare)(const void* a, const void* b, void* user) = nullptr;
  void* user = nullptr;
  bool lowest_first = false;
  // Called inside the catch block when `compare` throws. The two tasks then
  // count as equal.
  void (*on_exception)(void* exception_context) = nullptr;
  void* exception_context = nullptr;
};

// Returns whether task `a` runs strictly before task `b`.
template <typename Priority>
[[gnu::always_inline]] inline bool Precedes(const Priority& priority,
                                            const char* a, const char* b) {
  return priority.Compare(a, b) > 0;
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_PRIORITY_H_
