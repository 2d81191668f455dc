// Starts and joins the threads that an executor needs beyond one for each
// worker.
//
// A thread cannot join itself, so each one that exits joins the previous, and
// leaves its own handle in `last_exited_`. The destructor joins the last.
#ifndef TAKEAWAY_CORE_EXECUTOR_SPARE_THREADS_H_
#define TAKEAWAY_CORE_EXECUTOR_SPARE_THREADS_H_

#include <cstdint>
#include <functional>
#include <utility>

#include "core/base/time.h"
#include "core/platform/thread.h"
#include "core/sync/atomic.h"

namespace takeaway {

// Thread-safe. It takes no lock.
class SpareThreads {
 public:
  // An exiting thread calls `on_thread_exit` once it no longer counts towards
  // `max_count`.
  SpareThreads(
      const ThreadOptions& options, uint32_t max_count,
      std::function<void()> on_thread_exit = [] {})
      : options_(options),
        max_count_(max_count),
        on_thread_exit_(std::move(on_thread_exit)) {}
  // Waits for every thread.
  ~SpareThreads();

  uint32_t max_count() const { return max_count_; }
  // After a true result, some thread will call `on_thread_exit` and there see
  // the caller's earlier writes, unless the system refuses that thread.
  bool IsFull() const;

  // Runs `body` on a thread that is named after `index`. Returns kOk, kFull at
  // max_count(), or kSystem.
  Status Start(uint32_t index, std::function<void()> body);
  // Returns false if some body had not returned by `deadline`.
  bool WaitUntilNone(TimePoint deadline) const;

 private:
  struct Launch {
    SpareThreads* owner;
    uint32_t index;
    std::function<void()> body;
  };

  static void* RunThread(void* launch);
  void ReleaseLiveCount();

  const ThreadOptions& options_;
  const uint32_t max_count_;
  const std::function<void()> on_thread_exit_;
  // At most `max_count_`. The fence in IsFull pairs with the one in RunThread.
  Atomic<uint32_t> count_{0};
  // Threads that may still use this object. The release in ReleaseLiveCount
  // pairs with the acquire in WaitUntilNone.
  Atomic<uint32_t> live_count_{0};
  Atomic<ThreadHandle> last_exited_{kNoThread};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_SPARE_THREADS_H_
