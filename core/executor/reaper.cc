#include "core/executor/reaper.h"

#include <utility>

namespace takeaway {
namespace {

// How long the workers have to end a cancelled job themselves.
constexpr Duration kReaperDelay =
    Tune<Duration>(1ms, {.stress = 0ns, .model = 8ns});
// How long the thread waits for another request before it exits.
constexpr Duration kReaperIdleTimeout =
    Tune<Duration>(10ms, {.stress = 1ms, .model = 64ns});

}  // namespace

[[gnu::noinline]] void Reaper::Request() {
  while (!scheduler_.is_closed()) {
    const uint32_t previous = state_.Exchange(kRequested, kAcqRel);
    if (previous == kWaiting) FutexWakeOne(&state_);
    if (previous != kNoThread) return;
    const Status status = spares_.Start(/*index=*/0, [this] { RunThread(); });
    if (status == Status::kOk) return;
    state_.Store(kNoThread, kRelaxed);
    // A thread that exited before that store found the request already made.
    if (status != Status::kFull || spares_.IsFull()) return;
  }
}

void Reaper::Stop() {
  if (state_.Exchange(kNoThread, kRelaxed) != kNoThread) FutexWakeAll(&state_);
}

// The user's hooks run only if a cancelled job outlasts the delay.
void Reaper::RunThread() {
  while (AcceptRequest()) {
    if (queue_.HasCancelledJobs()) {
      registry_.RunThread(ExecutorThread::Role::kReaper, /*worker_index=*/0,
                          [this](ExecutorThread& thread) {
                            do {
                              EndCancelledJobs(thread);
                            } while (WaitForRequest() && AcceptRequest());
                          });
      return;
    }
    if (!WaitForRequest()) return;
  }
}

// Both return false if the thread must exit.

bool Reaper::AcceptRequest() {
  const TimePoint deadline = ReadClock() + kReaperDelay;
  while (state_.Load(kRelaxed) == kRequested && !HasPassed(deadline))
    FutexWait(state_, kRequested, deadline);
  uint32_t expected = kRequested;
  return state_.CompareExchange(expected, kWaiting, kAcqRel);
}

bool Reaper::WaitForRequest() {
  const TimePoint deadline = ReadClock() + kReaperIdleTimeout;
  while (state_.Load(kRelaxed) == kWaiting && !HasPassed(deadline))
    FutexWait(state_, kWaiting, deadline);
  // The thread exits unless a request has come, which makes the exchange fail.
  uint32_t expected = kWaiting;
  return !state_.CompareExchange(expected, kNoThread, kRelaxed) &&
         expected == kRequested;
}

void Reaper::EndCancelledJobs(ExecutorThread& thread) {
  if (!queue_.HasCancelledJobs()) return;
  thread.token = scheduler_.TryAcquireToken();
  if (thread.token) runner_.EndCancelledJobs(thread);
  scheduler_.ReleaseToken(std::move(thread.token));
}

}  // namespace takeaway
