// How tests start threads and wait. No wait has a timeout: a test that waits
// for something that never happens is ended by the watchdog.
#ifndef TESTS_SUPPORT_THREADS_H_
#define TESTS_SUPPORT_THREADS_H_

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <source_location>
#include <thread>
#include <vector>

#include "tests/support/watchdog.h"

namespace takeaway::test {

inline constexpr uint64_t kMicrosecond = 1'000;
inline constexpr uint64_t kMillisecond = 1'000'000;
// A finite timeout that never elapses: the watchdog ends the test first.
inline constexpr uint64_t kLongTimeout = 3'600'000 * kMillisecond;

// A monotonic count; serves as an event, a latch or a barrier.
class Counter {
 public:
  // Returns the count before the call.
  uint64_t Increment();
  void WaitForCount(uint64_t target = 1, std::source_location location =
                                             std::source_location::current());
  // Blocks until `parties` callers have arrived. Reusable.
  void ArriveAndWait(uint64_t parties, std::source_location location =
                                           std::source_location::current());
  uint64_t value() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t value_ = 0;
};

// Runs body(0) to body(count - 1), each on a thread of its own.
class Threads {
 public:
  Threads(uint32_t count, const std::function<void(uint32_t)>& body,
          std::source_location location = std::source_location::current());
  ~Threads() { Join(); }
  void Join();

 private:
  std::source_location location_;
  std::vector<std::thread> threads_;
};

void RunInParallel(
    uint32_t count, const std::function<void(uint32_t)>& body,
    std::source_location location = std::source_location::current());

// Polls a condition that nothing signals. `description` is a string literal.
void WaitUntil(const std::function<bool()>& condition, const char* description,
               std::source_location location = std::source_location::current());

void Sleep(uint64_t nanoseconds);
uint64_t GetMonotonicTime();  // in nanoseconds

}  // namespace takeaway::test

#define WAIT_UNTIL(condition) \
  ::takeaway::test::WaitUntil([&] { return (condition); }, #condition)

#endif  // TESTS_SUPPORT_THREADS_H_
