#include "tests/support/threads.h"

#include <chrono>

namespace takeaway::test {

uint64_t Counter::Increment() {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();  // Under the lock: a waiter may destroy the counter.
  return value_++;
}

void Counter::WaitForCount(uint64_t target, std::source_location location) {
  const WaitScope scope("a Counter to reach", location, target);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return value_ >= target; });
}

void Counter::ArriveAndWait(uint64_t parties, std::source_location location) {
  const WaitScope scope("a barrier whose party count is", location, parties);
  std::unique_lock lock(mutex_);
  const uint64_t target = (value_ / parties + 1) * parties;
  if (++value_ == target) changed_.notify_all();
  changed_.wait(lock, [&] { return value_ >= target; });
}

uint64_t Counter::value() const {
  const std::lock_guard lock(mutex_);
  return value_;
}

Threads::Threads(uint32_t count, const std::function<void(uint32_t)>& body,
                 std::source_location location)
    : location_(location) {
  const WaitScope scope("threads to start", location);
  for (uint32_t index = 0; index < count; ++index) {
    threads_.emplace_back(body, index);
  }
}

void Threads::Join() {
  const WaitScope scope("the threads started here to exit", location_);
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void RunInParallel(uint32_t count, const std::function<void(uint32_t)>& body,
                   std::source_location location) {
  Threads(count, body, location).Join();
}

void WaitUntil(const std::function<bool()>& condition, const char* description,
               std::source_location location) {
  const WaitScope scope(description, location);
  while (!condition()) Sleep(100 * kMicrosecond);
}

void Sleep(uint64_t nanoseconds) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(nanoseconds));
}

uint64_t GetMonotonicTime() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

}  // namespace takeaway::test
