#include "tests/support/watchdog.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cinttypes>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <system_error>

#include "tests/support/environment.h"

namespace takeaway::test {
namespace {

using Clock = std::chrono::steady_clock;

// Every access is relaxed: the registry must order nothing.
template <typename T>
class Relaxed {
 public:
  T Load() const { return value_.load(std::memory_order_relaxed); }
  void Store(T value) { value_.store(value, std::memory_order_relaxed); }
  bool CompareExchange(T expected, T desired) {
    return value_.compare_exchange_strong(expected, desired,
                                          std::memory_order_relaxed);
  }

 private:
  std::atomic<T> value_;
};

struct WaitSlot {
  WaitScope::Wait Load() const {
    return {file.Load(), condition.Load(), line.Load(), target.Load()};
  }

  void Store(const WaitScope::Wait& wait) {
    file.Store(wait.file);
    condition.Store(wait.condition);
    line.Store(wait.line);
    target.Store(wait.target);
  }

  Relaxed<const char*> file;
  Relaxed<const char*> condition;
  Relaxed<uint64_t> line;
  Relaxed<uint64_t> target;
};

// `slots` is a ring buffer that holds the innermost of `depth` nested waits.
struct alignas(64) ThreadRecord {
  WaitSlot& GetSlot(uint64_t level) { return slots[level % slots.size()]; }

  Relaxed<pid_t> thread_id;  // 0 if the record is free
  Relaxed<uint64_t> depth;
  std::array<WaitSlot, 16> slots;
};

struct Registry {
  Relaxed<Clock::time_point> last_reset;
  std::array<ThreadRecord, 8192> records;
};

// The mapping is shared, so that a parent sees the waits of a forked child.
Registry* MapRegistry() {
  void* pages = mmap(nullptr, sizeof(Registry), PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "mmap");
  }
  return static_cast<Registry*>(pages);
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): no test can run.
Registry* const registry = MapRegistry();

ThreadRecord* ClaimRecord() {
  const pid_t thread_id = gettid();
  for (ThreadRecord& record : registry->records) {
    if (record.thread_id.CompareExchange(0, thread_id)) return &record;
  }
  std::fputs("More live threads than Registry::records has entries\n", stderr);
  std::abort();
}

ThreadRecord*& GetOwnRecord() {
  struct Owner {
    ~Owner() { record->thread_id.Store(0); }
    ThreadRecord* record = ClaimRecord();
  };
  thread_local Owner owner;
  return owner.record;
}

// The starter allocates `stopped`. An allocation on this thread could come
// during a test that counts allocations or makes them fail.
void RunWatchdog(const std::stop_token& stop, std::chrono::seconds timeout,
                 std::unique_ptr<std::condition_variable_any> stopped) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (Clock::time_point deadline;
       (deadline = registry->last_reset.Load() + timeout) > Clock::now();) {
    stopped->wait_until(lock, stop, deadline, [] { return false; });
    if (stop.stop_requested()) return;
  }
  std::fflush(stdout);
  std::fprintf(stderr, "The test timed out after %d s. Waits in progress:\n",
               static_cast<int>(timeout.count()));
  PrintWaits(stderr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

WaitScope::WaitScope(const char* condition, std::source_location location,
                     uint64_t target) {
  ThreadRecord& record = *GetOwnRecord();
  const uint64_t depth = record.depth.Load();
  overwritten_ = record.GetSlot(depth).Load();
  record.GetSlot(depth).Store(
      {location.file_name(), condition, location.line(), target});
  record.depth.Store(depth + 1);
}

WaitScope::~WaitScope() {
  ThreadRecord& record = *GetOwnRecord();
  const uint64_t depth = record.depth.Load() - 1;
  record.depth.Store(depth);
  record.GetSlot(depth).Store(overwritten_);
}

void PrintWaits(std::FILE* stream) {
  for (ThreadRecord& record : registry->records) {
    const uint64_t depth = record.depth.Load();
    if (depth == 0) continue;
    std::fprintf(stream, "thread %d:\n", record.thread_id.Load());
    const uint64_t count = std::min<uint64_t>(depth, record.slots.size());
    for (uint64_t index = 1; index <= count; ++index) {
      const WaitScope::Wait wait = record.GetSlot(depth - index).Load();
      // The thread may be running, and changing the slot.
      if (wait.file == nullptr || wait.condition == nullptr) continue;
      std::fprintf(stream, "  %s:%" PRIu64 ": waiting for %s", wait.file,
                   wait.line, wait.condition);
      if (wait.target != 0) std::fprintf(stream, " %" PRIu64, wait.target);
      std::fputc('\n', stream);
    }
    if (depth > count) {
      std::fprintf(stream, "  and %" PRIu64 " outer waits\n", depth - count);
    }
  }
}

std::jthread StartWatchdog() {
  const std::chrono::seconds timeout(
      GetEnvironmentNumber("TAKEAWAY_TEST_TIMEOUT", 120));
  ResetWatchdog();
  // The thread inherits a full mask, so it takes no signal that a test sends.
  sigset_t all_signals;
  sigset_t previous_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
  std::jthread watchdog(RunWatchdog, timeout,
                        std::make_unique<std::condition_variable_any>());
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  return watchdog;
}

void ResetWatchdog() { registry->last_reset.Store(Clock::now()); }

void AttachChildToWatchdog() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  GetOwnRecord() = ClaimRecord();  // The inherited record is the parent's.
}

}  // namespace takeaway::test
