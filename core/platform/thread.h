// Threads with a name, a stack size, a signal mask and a priority.
#ifndef TAKEAWAY_CORE_PLATFORM_THREAD_H_
#define TAKEAWAY_CORE_PLATFORM_THREAD_H_

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string>

#include "core/base/status.h"

namespace takeaway {

// What a thread inherits from the thread that starts it: its signal mask,
// processor affinity, scheduling policy and nice value.
struct ThreadEnvironment;

// Returns the calling thread's. May throw std::bad_alloc.
std::shared_ptr<const ThreadEnvironment> CaptureThreadEnvironment();

struct ThreadOptions {
  std::string name;
  size_t stack_bytes = 0;  // 0: the system's default
  int nice_increment = 0;  // unless 0, also replaces a real-time policy
  bool keeps_signal_mask = false;
  // That of the thread that constructed the options, whichever thread starts
  // the new one.
  std::shared_ptr<const ThreadEnvironment> environment =
      CaptureThreadEnvironment();
};

enum class ThreadHandle : uintptr_t {};
inline constexpr auto kNoThread = ThreadHandle{UINTPTR_MAX};

// The size of the stack that StartThread provides.
size_t GetStackBytes(const ThreadOptions& options);

// Does not wait for the thread to run. After an error `body` is never called.
// Otherwise it starts with asynchronous signals blocked, and calls
// ConfigureCurrentThread first.
std::expected<ThreadHandle, SystemError> StartThread(
    const ThreadOptions& options, void* (*body)(void*), void* argument);
void JoinThread(ThreadHandle thread);
ThreadHandle GetCurrentThread();

// Gives the calling thread its name, NAME-INDEX, and its environment, as far as
// the system permits. Fails only if the priority cannot be lowered.
std::expected<void, SystemError> ConfigureCurrentThread(
    const ThreadOptions& options, uint32_t index);

// Lets another runnable thread use this processor.
void YieldCpu();

// A pointer that is private to the calling thread, and initially null.
void*& GetThreadLocalPointer();

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_THREAD_H_
