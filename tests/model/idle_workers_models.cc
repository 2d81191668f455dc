// The two invariants of IdleWorkers, with each worker reduced to its calls on
// that class. A lost notification leaves a worker parked, which is a deadlock.
#include <array>
#include <cstdint>

#include "core/scheduler/config.h"
#include "core/scheduler/idle_workers.h"
#include "tests/model/checker/checker.h"

namespace takeaway::model {
namespace {

// Each worker takes one task and never asks for another.
class IdleWorkersFixture {
 public:
  void InjectTask() {
    injected_count_.FetchAdd(1, kRelaxed);
    idle_workers_.NotifyWorkAvailable(ChooseBool() ? kAnyWorker : 0);
  }
  // Makes a blocked worker a victim with `task_count` tasks.
  void AddVictim(uint32_t task_count) {
    victim_task_count_.Store(task_count, kRelaxed);
    idle_workers_.AddVictim(kVictimIndex);
    idle_workers_.NotifyNewVictim();
  }
  void RemoveVictim() { idle_workers_.RemoveVictim(kVictimIndex); }
  void RequestStop(bool only_worker_zero) {
    is_stop_requested_.Store(true, kRelaxed);
    only_worker_zero ? idle_workers_.WakeWorker(0)
                     : idle_workers_.Wake(Wakeup::kAll);
  }

  void RunBlockingWorker(uint32_t index) {
    idle_workers_.StartSearching();
    while (!FindWork()) {
      idle_workers_.Park(index, kNoDeadline, ReadClock() + 1ns,
                         [&] { return MustStayAwake(); });
    }
    idle_workers_.StopSearching([&] { return MustStayAwake(); });
  }
  // Stops searching after at most one park, as a take with a timeout does.
  void RunTimedWorker(uint32_t index) {
    idle_workers_.StartSearching();
    if (ChooseBool()) {
      idle_workers_.Park(index, ReadClock() + 2ns, ReadClock() + 1ns,
                         [&] { return MustStayAwake(); });
    }
    idle_workers_.StopSearching([&] { return MustStayAwake(); });
  }
  void RunPolledWorker(uint32_t index) {
    while (!FindWork()) {
      if (idle_workers_.TryStartPending(index,
                                        [&] { return MustStayAwake(); })) {
        wake_events_[index].Wait();
      }
      YieldCpu();
    }
  }

 private:
  static constexpr uint32_t kVictimIndex = 3;

  static bool TryDecrement(Atomic<uint32_t>& count) {
    uint32_t expected = count.Load(kRelaxed);
    return expected != 0 &&
           count.CompareExchange(expected, expected - 1, kRelaxed);
  }
  // A victim may not count as stalled yet, so a forced steal can take many
  // probes.
  bool FindWork() {
    return is_stop_requested_.Load(kRelaxed) || TryDecrement(injected_count_) ||
           (!idle_workers_.victims().empty() && ChooseBool() &&
            TryDecrement(victim_task_count_));
  }
  bool MustStayAwake() const {
    return injected_count_.Load(kRelaxed) != 0 ||
           is_stop_requested_.Load(kRelaxed);
  }

  IdleWorkers idle_workers_{
      kVictimIndex + 1, /*max_spinning_count=*/0,
      [this](uint32_t index) { wake_events_[index].Set(); }};
  Atomic<uint32_t> injected_count_;
  Atomic<uint32_t> victim_task_count_;
  Atomic<bool> is_stop_requested_;
  std::array<AutoResetEvent, kVictimIndex> wake_events_;
};

// Gives two workers one task each, in any of the possible ways, or stops them.
void ProvideWork(IdleWorkersFixture& fixture) {
  switch (ChooseBelow(4)) {
    case 0:
      fixture.InjectTask();
      fixture.InjectTask();
      break;
    case 1:
      fixture.InjectTask();
      fixture.AddVictim(1);
      break;
    case 2:
      fixture.AddVictim(2);
      break;
    default:
      fixture.RequestStop(/*only_worker_zero=*/false);
  }
}

MODEL(IdleWorkers, WakeReachesAParkingWorker, SearchExhaustively(3)) {
  IdleWorkersFixture fixture;
  RunConcurrently({[&] { fixture.RunBlockingWorker(0); },
                   [&] {
                     ChooseBool() ? fixture.InjectTask()
                                  : fixture.RequestStop(ChooseBool());
                   }});
}

MODEL(IdleWorkers, EachTaskWakesAParkedWorker, SampleExecutions(30'000)) {
  IdleWorkersFixture fixture;
  RunConcurrently({[&] { ProvideWork(fixture); },
                   [&] { fixture.RunBlockingWorker(0); },
                   [&] { fixture.RunBlockingWorker(1); }});
}

MODEL(IdleWorkers, EachTaskWakesAPolledWorker, SampleExecutions(20'000)) {
  IdleWorkersFixture fixture;
  RunConcurrently({[&] { ProvideWork(fixture); },
                   [&] { fixture.RunPolledWorker(0); },
                   [&] {
                     ChooseBool() ? fixture.RunPolledWorker(1)
                                  : fixture.RunBlockingWorker(1);
                   }});
}

MODEL(IdleWorkers, LastSearcherWakesASuccessor, SampleExecutions(30'000)) {
  IdleWorkersFixture fixture;
  RunConcurrently(
      {[&] { ChooseBool() ? fixture.InjectTask() : fixture.AddVictim(1); },
       [&] { fixture.RunTimedWorker(0); },
       [&] { fixture.RunBlockingWorker(1); }});
}

// A new victim appears just as the stall monitor stops searching.
MODEL(IdleWorkers, NewVictimGetsAStallMonitor, SampleExecutions(30'000)) {
  IdleWorkersFixture fixture;
  fixture.AddVictim(0);
  RunConcurrently({[&] {
                     fixture.RemoveVictim();
                     fixture.AddVictim(1);
                   },
                   [&] { fixture.RunTimedWorker(0); },
                   [&] { fixture.RunBlockingWorker(1); }});
}

}  // namespace
}  // namespace takeaway::model
