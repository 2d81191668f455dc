// Proof that TerminationDetector counts its holder as having work.
#ifndef TAKEAWAY_CORE_SCHEDULER_WORK_TOKEN_H_
#define TAKEAWAY_CORE_SCHEDULER_WORK_TOKEN_H_

#include <cassert>
#include <cstdint>
#include <utility>

namespace takeaway {

// Move-only, and must be returned to the detector. It converts to false if it
// is empty.
class [[nodiscard]] WorkToken {
 public:
  WorkToken() = default;
  WorkToken(WorkToken&& other) noexcept : count_(other.TakeCount()) {}
  WorkToken& operator=(WorkToken&& other) noexcept {
    assert(count_ == 0);
    count_ = other.TakeCount();
    return *this;
  }
  ~WorkToken() { assert(count_ == 0); }

  explicit operator bool() const { return count_ != 0; }

  // Lets one atomic operation release both.
  void Merge(WorkToken other) { count_ += other.TakeCount(); }

 private:
  friend class TerminationDetector;

  explicit WorkToken(uint32_t count) : count_(count) {}
  uint32_t TakeCount() { return std::exchange(count_, 0); }

  uint32_t count_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WORK_TOKEN_H_
