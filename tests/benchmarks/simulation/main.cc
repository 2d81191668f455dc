// A simulation of many cores: hold, with polled workers that one thread steps
// in turn, a task each. It gives counts, not times.
//
// By the real clock, every worker but the one being stepped would seem to have
// stalled. So each worker has a clock of its own, which the library reads in
// place of the system's, and the turn goes to the one whose clock is earliest.

#include <sched.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <vector>

#include "tests/benchmarks/library/interfaces.h"

namespace bench::library {
namespace {

constexpr uint64_t kSecond = 1000 * kMillisecond;

// The clock of the worker whose turn it is.
class SimulatedClock {
 public:
  void BeginTurn(uint64_t time) {
    time_ = time;
    step_ = 0;
  }
  uint64_t time() const { return time_; }
  // Each reading in a turn takes longer than the last, so a spin soon ends.
  uint64_t Read() { return time_ += step_ += 25; }

 private:
  uint64_t time_ = kSecond;
  uint64_t step_ = 0;
};
SimulatedClock simulated_clock;

struct Core {
  tq_worker_t* worker = nullptr;
  uint64_t time = 0;
  bool awake = true;
};

void Wake(uint32_t index, void* cores) {
  static_cast<Core*>(cores)[index].awake = true;
}

void StepUntilClosed(std::vector<Core>& cores, uint64_t task_time, auto& body) {
  while (true) {
    Core& core = *std::ranges::min_element(cores, {}, &Core::time);
    simulated_clock.BeginTurn(core.time);
    if (std::exchange(core.awake, false)) {
      KeyedTask task;
      size_t count = 0;
      const tq_status_t status =
          tq_worker_take(core.worker, &task, 1, &count, 0);
      if (status == TQ_CLOSED) return;
      if (status != TQ_PENDING) {
        CHECK_OK(status);
        core.awake = true;
        body.Run(task, PushTo(core.worker));
      }
    }
    core.time = simulated_clock.time() + task_time;
  }
}

Reply Simulate(const Request& request) {
  tq_config_t config = MakeKeyedConfig(request);
  std::vector<Core> cores(config.workers);
  config.flags |= TQ_ONESHOT;
  config.wake = Wake;
  config.user = cores.data();
  const Queue queue = MakeQueue(config);
  for (uint32_t index = 0; index < cores.size(); ++index) {
    CHECK_OK(tq_worker_create(queue.get(), index, &cores[index].worker));
  }
  const uint32_t backlog = request.GetNumber("backlog");
  const size_t seeded = request.GetFlag("lopsided") ? 1 : cores.size();
  for (uint32_t id = 0; id < backlog; ++id) {
    PushTo(cores[id % seeded].worker)(MakeHoldSeed(id));
  }
  for (Core& core : cores) core.time = simulated_clock.time();
  Reply reply = TimeHold(request, 1, [&](auto& bodies) {
    const uint64_t start = Now();
    StepUntilClosed(cores, request.GetNumber("task_ns"), bodies[0]);
    return Now() - start;
  });
  tq_stats_t stats = {.struct_size = sizeof stats};
  CHECK_OK(tq_queue_stats(queue.get(), TQ_ALL_WORKERS, &stats));
  reply.insert(reply.end(), {{"refreshes", stats.refreshes},
                             {"peeks", stats.peeks},
                             {"steals", stats.steals},
                             {"rescues", stats.rescues}});
  return reply;
}

}  // namespace
}  // namespace bench::library

// These two interpose the C library's, for libtakeaway.so too.

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int sched_getaffinity(pid_t /*thread*/, size_t bytes,
                                 cpu_set_t* cpus) noexcept {
  std::memset(cpus, 0xFF, bytes);  // a processor for every worker
  return 0;
}
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int clock_gettime(clockid_t /*clock*/, timespec* now) noexcept {
  using bench::library::kSecond;
  const uint64_t time = bench::library::simulated_clock.Read();
  *now = {static_cast<time_t>(time / kSecond),
          static_cast<time_t>(time % kSecond)};
  return 0;
}

int main() { bench::Serve({{"hold", "polled", bench::library::Simulate}}); }
