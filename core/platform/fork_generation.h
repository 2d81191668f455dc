// Distinguishes the objects of this process from those that fork copied into
// it, whose threads are gone and whose locks may never be released.
#ifndef TAKEAWAY_CORE_PLATFORM_FORK_GENERATION_H_
#define TAKEAWAY_CORE_PLATFORM_FORK_GENERATION_H_

#include <cstdint>

namespace takeaway {

class ForkGeneration {
 public:
  // Call before constructing one. Returns false if memory is exhausted.
  static bool RegisterForkHandler();

  uint32_t value() const { return generation_; }
  bool is_inherited() const { return generation_ != current_generation_; }

 private:
  // Written only in a child process that still has a single thread.
  [[gnu::visibility("hidden")]] static inline uint32_t current_generation_ = 0;

  uint32_t generation_ = current_generation_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_FORK_GENERATION_H_
