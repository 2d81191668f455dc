// Operations that standard C++ cannot express.
#ifndef TAKEAWAY_CORE_BASE_COMPILER_H_
#define TAKEAWAY_CORE_BASE_COMPILER_H_

#include <bit>
#include <cstddef>
#include <cstdint>

namespace takeaway {

inline constexpr size_t kCacheLineBytes = 64;

// `sign > 0 ? if_positive : otherwise` for pointers and sizes, as a conditional
// move. Compilers turn the plain expression into a branch, which mispredicts
// when `sign` is the result of comparing two tasks.
template <typename T>
[[gnu::always_inline]] inline T SelectIfPositive(int sign, T if_positive,
                                                 T otherwise) {
#ifdef __x86_64__
  asm("test %1, %1; cmovg %2, %0"
      : "+r"(otherwise)
      : "r"(sign), "r"(if_positive)
      : "cc");
  return otherwise;
#else
  uintptr_t mask = sign > 0 ? UINTPTR_MAX : 0;
  asm("" : "+r"(mask));
  return std::bit_cast<T>((std::bit_cast<uintptr_t>(if_positive) & mask) |
                          (std::bit_cast<uintptr_t>(otherwise) & ~mask));
#endif
}

// Requests a cache line in the exclusive state. For baseline x86-64 the
// built-in requests only a shared copy, although every such processor accepts
// prefetchw.
inline void PrefetchForWrite(const void* address) {
#ifdef __x86_64__
  asm("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, /*rw=*/1);
#endif
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_COMPILER_H_
