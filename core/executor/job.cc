#include "core/executor/job.h"

#include <cassert>
#include <utility>

#include "core/base/allocation.h"
#include "core/base/text.h"
#include "core/base/tuning.h"
#include "core/executor/job_slab_pool.h"
#include "core/platform/clock.h"
#include "core/sync/backoff.h"

namespace takeaway {
namespace {

constexpr size_t kMaxMessageBytes = 255;
// A short job ends sooner than its waiter could go to sleep.
constexpr Duration kWaitSpinTime =
    Tune<Duration>(5us, {.stress = 0ns, .model = 2ns});

#ifndef TAKEAWAY_ATOMIC_HEADER
static_assert(sizeof(Job) == 2 * kCacheLineBytes);
#endif

void MarkQueued(JobState& state) {
  state.stage = Stage::kQueued;
  state.is_woken = false;
  ++state.epoch;
}

bool HasChanged(JobState observed, JobState state) {
  return state.stage != observed.stage || state.epoch != observed.epoch;
}

}  // namespace

// Applies `transition` atomically, wakes the sleepers that it concerns, and
// returns the previous state. It writes even if nothing changes, so that a wake
// that coalesces with another still publishes its caller's earlier writes to
// the next run.
template <typename Transition>
[[gnu::always_inline]] inline JobState Job::Update(Transition transition) {
  uint32_t word = state_.Load(kRelaxed);
  for (;;) {
    const auto previous = std::bit_cast<JobState>(word);
    JobState next = previous;
    transition(next);
    const bool wakes =
        next.stage != previous.stage &&
        (next.stage == Stage::kEnded
             ? next.has_end_sleeper || next.has_change_sleeper
             : next.has_change_sleeper && (next.stage == Stage::kQueued ||
                                           next.stage == Stage::kParked));
    if (wakes) next.has_end_sleeper = next.has_change_sleeper = false;
    if (state_.CompareExchange(word, std::bit_cast<uint32_t>(next), kAcqRel)) {
      if (wakes) FutexWakeAll(&state_);
      return previous;
    }
  }
}

[[gnu::noinline]] void Job::Destroy() {
  JobSlab& slab = JobSlab::FromSlot(this, slot_index_);
  const uint16_t slot_index = slot_index_;
  this->~Job();
  slab.FreeSlot(slot_index);
}

std::optional<JobState> Job::TryClaim(std::optional<uint32_t> epoch) {
  const auto is_claimable = [epoch](JobState state) {
    return state.stage == Stage::kQueued && (!epoch || *epoch == state.epoch);
  };
  const JobState previous = Update([&](JobState& state) {
    if (!is_claimable(state)) return;
    state.stage = Stage::kRunning;
    state.has_yielded = state.holds_capacity = false;
  });
  return is_claimable(previous) ? std::optional(previous) : std::nullopt;
}

std::optional<JobState> Job::Wake() {
  // Before the transition, since another thread may claim the job at once.
  if (state().stage == Stage::kParked) queued_time.Store(ReadClock(), kRelaxed);
  JobState previous = Update([](JobState& state) {
    if (state.stage == Stage::kRunning) state.is_woken = true;
    if (state.stage != Stage::kParked) return;
    MarkQueued(state);
    ++state.pin_count;
  });
  if (previous.stage != Stage::kParked) return std::nullopt;
  MarkQueued(previous);
  return previous;
}

std::optional<JobState> Job::Cancel() {
  const auto needs_ending = [](JobState state) {
    return !state.is_cancelled &&
           (state.stage == Stage::kQueued || state.stage == Stage::kParked);
  };
  const JobState previous = Update([&](JobState& state) {
    if (needs_ending(state)) {
      if (state.stage == Stage::kParked) MarkQueued(state);
      state.holds_capacity = false;
      ++state.pin_count;
    }
    if (state.stage < Stage::kEnding) state.is_cancelled = true;
  });
  return needs_ending(previous) ? std::optional(previous) : std::nullopt;
}

// The release pairs with the acquire in BeginEnd.
void Job::Unpin() {
  state_.FetchSub(std::bit_cast<uint32_t>(JobState{.pin_count = 1}), kRelease);
}

bool Job::MarkInInbox() {
  return !Update([](JobState& state) { state.is_in_inbox = true; }).is_in_inbox;
}

JobState Job::UnmarkInInbox() {
  return Update([](JobState& state) { state.is_in_inbox = false; });
}

void Job::SetChildrenAssigned(bool is_assigned) {
  Update([=](JobState& state) { state.are_children_assigned = is_assigned; });
}

bool Job::SpinWhileUnchanged(JobState observed) const {
  for (const TimePoint deadline = ReadClock() + kWaitSpinTime;; CpuPause()) {
    if (HasChanged(observed, state())) return true;
    if (HasPassed(deadline)) return false;
  }
}

void Job::WaitForEnd(TimePoint deadline) {
  const auto flag = std::bit_cast<uint32_t>(JobState{.has_end_sleeper = 1});
  while (!has_ended() && !HasPassed(deadline)) {
    const uint32_t word = state_.FetchOr(flag, kAcqRel) | flag;
    if (std::bit_cast<JobState>(word).stage != Stage::kEnded)
      FutexWait(state_, word, deadline);
  }
}

void Job::WaitForChange(JobState observed, TimePoint deadline) {
  assert(observed.stage != Stage::kQueued);
  const auto flag = std::bit_cast<uint32_t>(JobState{.has_change_sleeper = 1});
  while (!HasPassed(deadline)) {
    const uint32_t word = state_.FetchOr(flag, kAcqRel) | flag;
    if (HasChanged(observed, std::bit_cast<JobState>(word))) return;
    FutexWait(state_, word, deadline);
  }
}

JobState Job::Suspend() {
  const auto transition = [](JobState& state) {
    assert(state.stage == Stage::kRunning);
    if (state.is_cancelled) return;
    state.stage = Stage::kParked;
    state.has_yielded = state.is_woken;
    if (state.is_woken) MarkQueued(state);
  };
  JobState state = Update(transition);
  transition(state);
  return state;
}

JobState Job::Unclaim() {
  JobState state = Update(MarkQueued);
  MarkQueued(state);
  return state;
}

[[gnu::noinline]] void Job::SetMessage(std::string_view message) {
  message = TruncateUtf8(message, kMaxMessageBytes);
  char* const copy = TryMakeArray<char>(message.size() + 1).release();
  if (copy != nullptr) copy[message.copy(copy, message.size())] = '\0';
  delete[] message_.Exchange(copy, kRelease);
}

const char* Job::GetMessage() const {
  const char* const message =
      state().stage >= Stage::kEnding ? message_.Load(kAcquire) : nullptr;
  return message != nullptr ? message : "";
}

void Job::BeginEnd(Status result, bool has_callback) {
  if (result != Status::kFailed && message_.Load(kRelaxed) != nullptr) {
    delete[] message_.Exchange(nullptr, kRelaxed);
  }
  // No pin is added to a running job.
  for (Backoff backoff; state().pin_count != 0;) backoff.Wait();
  if (!has_callback) return;
  Update([result](JobState& state) {
    state.stage = Stage::kEnding;
    state.result = std::to_underlying(result);
  });
}

void Job::FinishEnd(Status result) {
  Update([result](JobState& state) {
    state.stage = Stage::kEnded;
    state.result = std::to_underlying(result);
  });
}

}  // namespace takeaway
