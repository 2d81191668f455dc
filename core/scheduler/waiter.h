// What a caller of Dispatcher::RunUntil wants: where the tasks go, what is done
// with them, how long to wait for one, and when to give up.
#ifndef TAKEAWAY_CORE_SCHEDULER_WAITER_H_
#define TAKEAWAY_CORE_SCHEDULER_WAITER_H_

#include <cstddef>

#include "core/base/time.h"

namespace takeaway {

class Waiter {
 public:
  // `buffer` has space for `max_count` tasks. A `timeout` of zero polls.
  Waiter(char* buffer, size_t max_count, Duration timeout)
      : buffer_(buffer), max_count_(max_count), timeout_(timeout) {}

  char* buffer() const { return buffer_; }
  size_t max_count() const { return max_count_; }
  Duration timeout() const { return timeout_; }

  // Whether an idle worker should stop waiting. The thread that makes this true
  // must then wake the worker through IdleWorkers.
  virtual bool IsDone() const = 0;

  // Receives the `count` tasks in buffer(), with no lock held. After false, the
  // dispatcher returns without accessing the worker, which the waiter may
  // therefore have given to another thread.
  virtual bool ConsumeTasks(size_t count) = 0;

 protected:
  ~Waiter() = default;

 private:
  char* const buffer_;
  const size_t max_count_;
  const Duration timeout_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_WAITER_H_
