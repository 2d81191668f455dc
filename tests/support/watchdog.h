// Ends a test that hangs, and prints the waits that were in progress.
#ifndef TESTS_SUPPORT_WATCHDOG_H_
#define TESTS_SUPPORT_WATCHDOG_H_

#include <cstdint>
#include <cstdio>
#include <source_location>
#include <thread>

namespace takeaway::test {

// Records for its lifetime that the calling thread is waiting. It does not call
// operator new or order memory, so it affects neither fault injection nor
// ThreadSanitizer.
class WaitScope {
 public:
  struct Wait {
    const char* file;
    const char* condition;
    uint64_t line;
    uint64_t target;  // printed after `condition`, unless 0
  };

  // `condition` is a string literal.
  explicit WaitScope(
      const char* condition,
      std::source_location location = std::source_location::current(),
      uint64_t target = 0);
  WaitScope(const WaitScope&) = delete;
  WaitScope& operator=(const WaitScope&) = delete;
  ~WaitScope();

 private:
  Wait overwritten_;
};

// Prints each thread's waits, innermost first, those of forked children too.
void PrintWaits(std::FILE* stream);

// Starts the thread that prints the waits and exits the process once
// ResetWatchdog has not been called for TAKEAWAY_TEST_TIMEOUT seconds (120 if
// unset).
std::jthread StartWatchdog();

// Called before every test, and by a long test whenever it makes progress.
void ResetWatchdog();

// Puts a forked child under its parent's watchdog.
void AttachChildToWatchdog();

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_WATCHDOG_H_
