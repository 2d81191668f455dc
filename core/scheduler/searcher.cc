#include "core/scheduler/searcher.h"

#include <algorithm>
#include <utility>

#include "core/platform/clock.h"

namespace takeaway {
namespace {

// How long to spin before parking. The longer time is about the cost of
// parking, and applies when work is likely.
constexpr Duration kShortSpinTime =
    Tune<Duration>(1us, {.stress = 0ns, .model = 2ns});
constexpr Duration kLongSpinTime =
    Tune<Duration>(50us, {.stress = 0ns, .model = 6ns});
constexpr Duration kPollSpinTime =
    Tune<Duration>(20us, {.stress = 0ns, .model = 6ns});

}  // namespace

Searcher::Searcher(uint32_t worker_count, OwnedSlot& slot, WorkerState& state,
                   Stealer& stealer, IdleWorkers& idle_workers,
                   InjectionQueue& injection,
                   const TerminationDetector& termination, TraceRecorder& trace)
    : worker_count_(worker_count),
      slot_(slot),
      state_(state),
      stealer_(stealer),
      idle_workers_(idle_workers),
      injection_(injection),
      termination_(termination),
      trace_(trace) {}

Status Searcher::FindWork(const Waiter& waiter, SearchState& search) {
  state_.RemoveKeepAlive();
  idle_workers_.StopPending(slot_.index());
  const TimePoint now = ReadClock();
  if (search.attempt_count == 0) search.start_time = now;
  slot_.metrics().idle_time.Start(now);
  const Status status = waiter.timeout() == 0ns
                            ? PollForWork(waiter, search, now)
                            : WaitForWork(waiter, search, now);
  if (status == Status::kOk) return status;
  state_.StopSearching();
  if (status == Status::kTimedOut)
    idle_workers_.Wake(injection_.UnlistEmptyQueues());
  if (status != Status::kPending) slot_.metrics().idle_time.Stop(ReadClock());
  return status;
}

// A polled worker cannot park with a timeout, so it cannot be the stall
// monitor. After kPollSpinTime it force-steals from any victim instead. A
// victim that this leaves with no task notifies the pending workers at its next
// push.
Status Searcher::PollForWork(const Waiter& waiter, SearchState& search,
                             TimePoint now) {
  for (;; now = ReadClock()) {
    const bool is_spinning = now - search.start_time < kPollSpinTime;
    if (is_spinning
            ? Probe(search, now)
            : search.attempt_count <= worker_count_ &&
                  Probe(search, now, worker_count_, /*stall_time=*/0ns)) {
      return Status::kOk;
    }
    if (ShouldStop(waiter)) return Status::kClosed;
    if (is_spinning && !idle_workers_.victims().empty()) {
      CpuPause();
    } else if (idle_workers_.TryStartPending(
                   slot_.index(), [&] { return MustStayAwake(waiter); })) {
      return Status::kPending;
    } else if (!is_spinning) {
      // There may be work, but the caller's event loop must have its turn.
      idle_workers_.RequestPoll(slot_.index());
      return Status::kPending;
    }
  }
}

Status Searcher::WaitForWork(const Waiter& waiter, SearchState& search,
                             TimePoint now) {
  using enum IdleWorkers::ParkResult;
  const TimePoint deadline = AddTimeout(search.start_time, waiter.timeout());
  // Other thieves may win every attempt, so the attempts that may continue past
  // `deadline` are limited.
  if (now >= deadline && search.attempt_count > worker_count_)
    return Status::kTimedOut;
  state_.StartSearching();

  Duration park_timeout = kMinParkTimeout;
  for (IdleWorkers::ParkResult park_result = kNotified;;) {
    // After its timeout the stall monitor probes every victim, once. Any other
    // worker probes a few, repeatedly.
    if (park_result == kTimedOut
            ? Probe(search, now, worker_count_)
            : Probe(search, now) || Spin(waiter, search, now, deadline)) {
      was_last_wait_short_ = now - search.start_time < 2 * kLongSpinTime;
      return Status::kOk;
    }
    if (ShouldStop(waiter)) return Status::kClosed;
    if (now >= deadline) return Status::kTimedOut;

    park_result =
        idle_workers_.Park(slot_.index(), deadline, now + park_timeout,
                           [&] { return MustStayAwake(waiter); });
    const TimePoint park_time = std::exchange(now, ReadClock());
    if (park_result == kNotParked) continue;
    was_last_wait_short_ = false;
    park_timeout = std::min(2 * park_timeout, kMaxParkTimeout);
    slot_.metrics().parks.Add();
    trace_.Record(slot_.index(), TraceEvent::Kind::kPark, park_time, now);
  }
}

// Keeps `now` up to date.
bool Searcher::Spin(const Waiter& waiter, SearchState& search, TimePoint& now,
                    TimePoint deadline) {
  if (ShouldStop(waiter) || !idle_workers_.TryStartSpinning()) return false;
  const TimePoint start = now;
  const auto get_spin_time = [&] {
    return was_last_wait_short_ || !idle_workers_.victims().empty()
               ? kLongSpinTime
               : kShortSpinTime;
  };
  bool is_found = false;
  while (!is_found && now < deadline && !ShouldStop(waiter) &&
         now - start < get_spin_time()) {
    CpuPause();
    now = ReadClock();
    is_found = Probe(search, now);
  }
  idle_workers_.StopSpinning();
  return is_found;
}

// Activates the worker if it has tasks of its own, the injection queue has
// work, or there is a victim to steal from.
bool Searcher::Probe(SearchState& search, TimePoint now, uint32_t probe_count,
                     Duration stall_time) {
  search.candidate = {};
  if (slot_.HasRequest(kHasNoTasks) && !injection_.IsReadyAt(now)) {
    search.candidate = stealer_.FindVictim(now, probe_count, stall_time);
    if (search.candidate.slot == nullptr) return false;
  }
  if (!state_.TryActivate()) return false;
  ++search.attempt_count;
  return true;
}

}  // namespace takeaway
