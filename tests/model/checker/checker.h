// A model is a function that the checker runs many times, each time with a
// different interleaving, different stale reads and different choices. An
// execution fails on a data race, a use after free, a leak, a deadlock, a
// livelock or a false Require.
//
// Threads are fibers, so a model may record its state in plain variables. Those
// give the code under test no memory ordering.
#ifndef TAKEAWAY_TESTS_MODEL_CHECKER_CHECKER_H_
#define TAKEAWAY_TESTS_MODEL_CHECKER_CHECKER_H_

#include <cstdint>
#include <initializer_list>
#include <string>

#include "absl/functional/function_ref.h"
#include "core/platform/thread.h"
#include "core/sync/atomic.h"

namespace takeaway::model {

struct Search {
  // If not zero, this many executions are sampled at random.
  uint64_t execution_count = 0;
  // Otherwise every execution with at most this many preemptions is run.
  uint32_t max_preemption_count = 0;
};
// For up to five threads in all, including the model's own. Beyond that,
// StartThread fails.
constexpr Search SampleExecutions(uint64_t execution_count) noexcept {
  return {.execution_count = execution_count};
}
// For up to three threads.
constexpr Search SearchExhaustively(uint32_t max_preemption_count) noexcept {
  return {.max_preemption_count = max_preemption_count};
}

struct Outcome {
  uint64_t execution_count = 0;
  std::string failure;  // its kind and history; empty if all passed
};
Outcome ExploreModel(void (*model)(), Search search);

bool RegisterModel(const char* suite, const char* name, void (*model)(),
                   Search search, CallSite site = {}) noexcept;

// Defines a model, and makes it a test.
#define MODEL(suite, name, search)                       \
  void suite##name();                                    \
  const bool suite##name##_registered =                  \
      RegisterModel(#suite, #name, suite##name, search); \
  void suite##name()

void Require(bool condition, const char* expectation, CallSite site = {});

// Returns a number less than `limit`, which the search varies.
uint32_t ChooseBelow(uint32_t limit);
inline bool ChooseBool() { return ChooseBelow(2) == 1; }

// Runs the first body on this thread and each other on a new thread, and joins
// them.
void RunConcurrently(std::initializer_list<absl::FunctionRef<void()>> bodies);

// As std::latch, but it orders no other memory, so it cannot hide a data race.
class Latch {
 public:
  explicit Latch(uint32_t count = 1) : count_(count) {}

  void CountDown() {
    count_.FetchSub(1, kRelaxed);
    FutexWakeAll(&count_);
  }
  void Wait() const {
    while (const uint32_t count = count_.Load(kRelaxed)) {
      FutexWait(count_, count, kNoDeadline);
    }
  }
  void ArriveAndWait() {
    CountDown();
    Wait();
  }

 private:
  Atomic<uint32_t> count_;
};

// An event loop's wake-up: Set makes the current or the next Wait return.
class AutoResetEvent {
 public:
  void Set() {
    is_set_.Exchange(1, kRelease);
    FutexWakeAll(&is_set_);
  }
  void Wait() {
    while (is_set_.Exchange(0, kAcquire) == 0) {
      FutexWait(is_set_, 0, kNoDeadline);
    }
  }

 private:
  Atomic<uint32_t> is_set_;
};

// Makes most calls of MapPages fail, for the rest of this execution.
void InjectPageFailures();
bool ShouldFailMapPages();

// These poll the descriptor of the only PollableEvent.
void WaitUntilReadable();
bool IsReadable();

}  // namespace takeaway::model

#endif  // TAKEAWAY_TESTS_MODEL_CHECKER_CHECKER_H_
