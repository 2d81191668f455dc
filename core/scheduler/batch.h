// The tasks that a worker runs next, contiguous and in the order in which it
// hands them out. The batch grows towards lower addresses, in a buffer that it
// does not own.
#ifndef TAKEAWAY_CORE_SCHEDULER_BATCH_H_
#define TAKEAWAY_CORE_SCHEDULER_BATCH_H_

#include <cassert>
#include <cstddef>
#include <cstring>
#include <utility>

#include "core/containers/merge.h"
#include "core/containers/priority.h"

namespace takeaway {

class Batch {
 public:
  // Holds `bytes` at `front`, and may grow down to `limit`.
  void Reset(char* limit, char* front, size_t bytes) {
    assert(limit <= front);
    limit_ = limit;
    front_ = front;
    end_ = front + bytes;
  }
  void Clear() { front_ = end_; }

  bool empty() const { return front_ == end_; }
  bool full() const { return front_ == limit_; }
  size_t spare_bytes() const { return static_cast<size_t>(front_ - limit_); }
  TaskSpan tasks() const { return {front_, end_}; }

  // Each returns the address of the bytes that it removed or added.
  const char* PopFront(size_t bytes) {
    assert(bytes <= tasks().size());
    return std::exchange(front_, front_ + bytes);
  }
  char* ExtendFront(size_t bytes) {
    assert(bytes <= spare_bytes());
    return front_ -= bytes;
  }

  // Inserts `task` after its equals. The batch must not be full.
  template <typename Size, typename Priority>
  void Insert(Size size, const Priority& priority, const char* task) {
    char* const front = front_;
    size_t offset = 0;
    if (!empty() && !Precedes(priority, task, front)) {
      const size_t other_count = tasks().size() / size.bytes() - 1;
      offset = size.bytes() *
               (1 + FindUpperBound(priority, task, front + size.bytes(),
                                   other_count, size.bytes()));
      std::memmove(front - size.bytes(), front, offset);
    }
    size.Copy(ExtendFront(size.bytes()) + offset, task);
  }

 private:
  char* front_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_BATCH_H_
