// Tells AddressSanitizer which parts of a custom allocator's memory are free.
// In any other build these do nothing.
#ifndef TAKEAWAY_CORE_BASE_ADDRESS_SANITIZER_H_
#define TAKEAWAY_CORE_BASE_ADDRESS_SANITIZER_H_

#include <cstddef>

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif

namespace takeaway {

inline void PoisonMemory([[maybe_unused]] const void* address,
                         [[maybe_unused]] size_t bytes) {
#if __has_feature(address_sanitizer)
  __asan_poison_memory_region(address, bytes);
#endif
}

inline void UnpoisonMemory([[maybe_unused]] const void* address,
                           [[maybe_unused]] size_t bytes) {
#if __has_feature(address_sanitizer)
  __asan_unpoison_memory_region(address, bytes);
#endif
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_ADDRESS_SANITIZER_H_
