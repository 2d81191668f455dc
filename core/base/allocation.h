// Heap allocation. A constructor may throw std::bad_alloc, and the factory that
// calls it goes through TryMakeUnique. No other function of the core throws
// unless its comment says so.
#ifndef TAKEAWAY_CORE_BASE_ALLOCATION_H_
#define TAKEAWAY_CORE_BASE_ALLOCATION_H_

#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace takeaway {

// Returns null if the object or one of its members cannot be allocated.
template <typename T, typename... Args>
std::unique_ptr<T> TryMakeUnique(Args&&... args) {
  try {
    return std::make_unique<T>(std::forward<Args>(args)...);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

// Returns null on failure. Trivial elements are not initialised, so that pages
// that are never used are never resident.
template <typename T>
std::unique_ptr<T[]> TryMakeArray(size_t count) {
  return std::unique_ptr<T[]>(new (std::nothrow) T[count]);
}

// Uninitialised storage for tasks, aligned to 16 bytes.
class AlignedBuffer {
 public:
  explicit AlignedBuffer(size_t bytes)
      : blocks_(std::make_unique_for_overwrite<Block[]>(bytes / sizeof(Block) +
                                                        1)) {}

  char* data() const { return reinterpret_cast<char*>(blocks_.get()); }

 private:
  struct alignas(16) Block {
    char bytes[16];
  };
  std::unique_ptr<Block[]> blocks_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_ALLOCATION_H_
