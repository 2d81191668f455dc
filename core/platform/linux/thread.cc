#include "core/platform/thread.h"

#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <climits>
#include <csignal>
#include <span>
#include <string_view>

#include "core/base/format.h"
#include "core/base/text.h"

namespace takeaway {

struct ThreadEnvironment {
  sigset_t signal_mask;
  // The kernel supports at most 8,192 processors.
  cpu_set_t affinity[8192 / CPU_SETSIZE];
  int policy;
  sched_param parameters;
  int nice;
};

namespace {

constexpr size_t kMaxNameBytes = 15;  // the kernel's limit
constexpr size_t kMinStackBytes = size_t{128} << 10;

bool IsRealTime(int policy) {
  return policy == SCHED_FIFO || policy == SCHED_RR;
}

ThreadEnvironment ReadEnvironment() {
  ThreadEnvironment environment = {};
  pthread_sigmask(SIG_BLOCK, nullptr, &environment.signal_mask);
  sched_getaffinity(0, sizeof(environment.affinity), environment.affinity);
  environment.policy = sched_getscheduler(0);
  // With this flag, new threads do not inherit a real-time policy.
  const bool is_reset = (environment.policy & SCHED_RESET_ON_FORK) != 0;
  environment.policy &= ~SCHED_RESET_ON_FORK;
  if (is_reset && IsRealTime(environment.policy)) {
    environment.policy = SCHED_OTHER;
  } else {
    sched_getparam(0, &environment.parameters);
  }
  environment.nice = getpriority(PRIO_PROCESS, 0);
  return environment;
}

// Truncates `name` so that the index always fits.
void SetThreadName(std::string_view name, uint32_t index) {
  char text[kMaxNameBytes + 1];
  const size_t suffix_bytes = FormatTo(text, "-{}", index).size();
  FormatTo(text, "{}-{}", TruncateUtf8(name, kMaxNameBytes - suffix_bytes),
           index);
  pthread_setname_np(pthread_self(), text);
}

// Without privileges a thread cannot regain a higher priority than it
// inherited, so only a failure to lower it is an error. On Linux the nice value
// belongs to the thread, and the kernel clamps it.
std::expected<void, SystemError> SetPriority(
    const ThreadEnvironment& current, const ThreadEnvironment& environment,
    int nice_increment) {
  const bool leaves_real_time =
      nice_increment != 0 && IsRealTime(environment.policy);
  const int policy = leaves_real_time ? SCHED_OTHER : environment.policy;
  const sched_param parameters =
      leaves_real_time ? sched_param() : environment.parameters;
  if ((policy != current.policy ||
       parameters.sched_priority != current.parameters.sched_priority) &&
      sched_setscheduler(0, policy, &parameters) != 0 && leaves_real_time) {
    return std::unexpected(
        SystemError{errno, "leave a real-time scheduling policy"});
  }
  const int nice = environment.nice + nice_increment;
  if (nice != current.nice && setpriority(PRIO_PROCESS, 0, nice) != 0 &&
      nice > current.nice) {
    return std::unexpected(SystemError{errno, "lower a thread's priority"});
  }
  return {};
}

// All but the signals that a thread raises itself, and the profiler's.
sigset_t GetAsynchronousSignals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal :
       {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF}) {
    sigdelset(&signals, signal);
  }
  return signals;
}

// The program's thread-local variables are allocated from each thread's stack.
size_t CountThreadLocalBytes() {
  size_t bytes = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* sum) {
        for (const auto& segment :
             std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type != PT_TLS) continue;
          *static_cast<size_t*>(sum) += segment.p_memsz + 2 * segment.p_align;
        }
        return 0;
      },
      &bytes);
  return bytes;
}

// 0 leaves the system's default.
int SetStackSize(pthread_attr_t& attributes, size_t requested_bytes) {
  if (requested_bytes == 0) return 0;
  const auto page_bytes = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t bytes = CountThreadLocalBytes() +
                       std::max({requested_bytes, kMinStackBytes,
                                 static_cast<size_t>(PTHREAD_STACK_MIN)});
  return pthread_attr_setstacksize(
      &attributes, (bytes + page_bytes - 1) / page_bytes * page_bytes);
}

int CreatePthread(pthread_t* thread, size_t stack_bytes, void* (*body)(void*),
                  void* argument) {
  pthread_attr_t attributes;
  int error = pthread_attr_init(&attributes);
  if (error != 0) return error;
  error = SetStackSize(attributes, stack_bytes);
  if (error == 0) error = pthread_create(thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace

std::expected<ThreadHandle, SystemError> StartThread(
    const ThreadOptions& options, void* (*body)(void*), void* argument) {
  // The new thread inherits this mask until it has set its own.
  const sigset_t blocked = GetAsynchronousSignals();
  sigset_t previous;
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  pthread_t thread;
  const int error = CreatePthread(&thread, options.stack_bytes, body, argument);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  if (error != 0) return std::unexpected(SystemError{error, "start a thread"});
  return std::bit_cast<ThreadHandle>(thread);
}

std::shared_ptr<const ThreadEnvironment> CaptureThreadEnvironment() {
  return std::make_shared<const ThreadEnvironment>(ReadEnvironment());
}

size_t GetStackBytes(const ThreadOptions& options) {
  if (options.stack_bytes != 0)
    return std::max(options.stack_bytes, kMinStackBytes);
  pthread_attr_t attributes;
  size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes - std::min(bytes, CountThreadLocalBytes());
}

ThreadHandle GetCurrentThread() {
  return std::bit_cast<ThreadHandle>(pthread_self());
}

void JoinThread(ThreadHandle thread) {
  pthread_join(std::bit_cast<pthread_t>(thread), nullptr);
}

std::expected<void, SystemError> ConfigureCurrentThread(
    const ThreadOptions& options, uint32_t index) {
  SetThreadName(options.name, index);
  const ThreadEnvironment& environment = *options.environment;
  const ThreadEnvironment current = ReadEnvironment();
  if (!CPU_EQUAL_S(sizeof(current.affinity), current.affinity,
                   environment.affinity)) {
    sched_setaffinity(0, sizeof(environment.affinity), environment.affinity);
  }
  sigset_t mask = environment.signal_mask;
  if (!options.keeps_signal_mask) {
    const sigset_t blocked = GetAsynchronousSignals();
    sigorset(&mask, &mask, &blocked);
  }
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  return SetPriority(current, environment, options.nice_increment);
}

void YieldCpu() { sched_yield(); }

void*& GetThreadLocalPointer() {
  static thread_local void* pointer = nullptr;
  return pointer;
}

}  // namespace takeaway
