// Tasks are opaque bytes whose size is known only at run time. This file
// specialises the copy loops, and nothing else, for the common sizes.
#ifndef TAKEAWAY_CORE_CONTAINERS_TASK_SIZE_H_
#define TAKEAWAY_CORE_CONTAINERS_TASK_SIZE_H_

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "core/base/tuning.h"

namespace takeaway {

inline constexpr size_t kMaxTaskSize = 256;

// The upper bound on the bytes in a batch, a span or one sort.
inline constexpr size_t kMaxBatchBytes = Tune<size_t>(16384, {.model = 512});

// Contiguous whole tasks. Its size is in bytes.
using TaskSpan = std::span<const char>;

// Returns the first `max_bytes` of `tasks`, or all of them if there are fewer.
inline TaskSpan TakeFront(TaskSpan tasks, size_t max_bytes) {
  return tasks.first(std::min(tasks.size(), max_bytes));
}

// Returns the address after the last task.
inline const char* GetEnd(TaskSpan tasks) {
  return tasks.data() + tasks.size();
}

// A task size that is known at compile time.
template <size_t kBytes>
struct FixedSize {
  explicit FixedSize(size_t /*bytes*/) {}
  static constexpr size_t bytes() { return kBytes; }
  static void Copy(char* to, const char* from) {
    std::memcpy(to, from, kBytes);
  }
};

// Any other task size, with the same interface as FixedSize.
class DynamicSize {
 public:
  explicit DynamicSize(size_t bytes) : bytes_(bytes) {}
  size_t bytes() const { return bytes_; }

  // Uses overlapping fixed-size moves, which cost less than a call to memcpy.
  [[gnu::always_inline]] void Copy(char* to, const char* from) const {
    if (bytes_ > 32) {
      for (size_t offset = 0; offset + 32 < bytes_; offset += 32) {
        std::memcpy(to + offset, from + offset, 32);
        asm("");  // Keeps the compiler from replacing the loop with memcpy.
      }
      std::memcpy(to + bytes_ - 32, from + bytes_ - 32, 32);
    } else if (bytes_ >= 16) {
      CopyEnds<16>(to, from);
    } else if (bytes_ >= 8) {
      CopyEnds<8>(to, from);
    } else if (bytes_ >= 4) {
      CopyEnds<4>(to, from);
    } else if (bytes_ >= 2) {
      CopyEnds<2>(to, from);
    } else {
      *to = *from;
    }
  }

 private:
  // Copies the first and the last kWidth bytes, which cover a task of kWidth to
  // 2 * kWidth bytes.
  template <size_t kWidth>
  void CopyEnds(char* to, const char* from) const {
    std::memcpy(to, from, kWidth);
    std::memcpy(to + bytes_ - kWidth, from + bytes_ - kWidth, kWidth);
  }

  size_t bytes_;
};

// Calls `body` with a FixedSize or a DynamicSize.
template <typename Body>
[[gnu::always_inline]] inline auto DispatchOnSize(size_t bytes, Body body) {
  switch (bytes) {
    case 4:
      return body(FixedSize<4>(bytes));
    case 8:
      return body(FixedSize<8>(bytes));
    case 16:
      return body(FixedSize<16>(bytes));
    case 32:
      return body(FixedSize<32>(bytes));
    default:
      return body(DynamicSize(bytes));
  }
}

// Calls `body` with the size and the specialised form of a Key or a Comparator.
template <typename Priority, typename Body>
[[gnu::always_inline]] inline auto DispatchOnSizeAndPriority(
    size_t bytes, const Priority& priority, Body body) {
  return DispatchOnSize(bytes, [&](auto size) {
    return priority.Dispatch(
        [&](auto specialised) { return body(size, specialised); });
  });
}

// Copies `count` tasks in reverse order. `to` and `from` must not overlap.
template <typename Size>
void CopyReversed(Size size, char* __restrict to, const char* __restrict from,
                  size_t count) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    size.Copy(to + i * size.bytes(), from + (count - 1 - i) * size.bytes());
  }
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_TASK_SIZE_H_
