// What the kernel knows about this process.
#ifndef TESTS_SUPPORT_PROCESS_H_
#define TESTS_SUPPORT_PROCESS_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <source_location>
#include <span>
#include <string>

#include "tests/support/threads.h"

namespace takeaway::test {

int64_t CountThreads();
int64_t CountDescriptors();
int64_t GetResidentBytes();
std::string GetThreadName();
int GetThreadNice();
std::span<const std::byte> GetThreadStack();
bool IsReadable(int descriptor, int timeout_ms = 0);

// Returns once every other thread has slept through a whole `window` without
// waking.
void WaitUntilOtherThreadsSleep(
    uint64_t window = 5 * kMillisecond,
    std::source_location location = std::source_location::current());

// Runs `body` in a forked child, and expects no failure and a clean exit there.
void RunInForkedChild(
    const std::function<void()>& body,
    std::source_location location = std::source_location::current());

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_PROCESS_H_
