// health: a thread wakes every millisecond while a pool runs 10-100 ms jobs.
#ifndef TESTS_BENCHMARKS_WORKLOADS_HEALTH_H_
#define TESTS_BENCHMARKS_WORKLOADS_HEALTH_H_

#include <atomic>
#include <cstdint>
#include <vector>

#include "tests/benchmarks/harness/clock.h"
#include "tests/benchmarks/harness/mix.h"
#include "tests/benchmarks/harness/protocol.h"

namespace bench {

class Health {
 public:
  explicit Health(const Request& request)
      : jobs_(request.GetNumber("count")), ticks_(request.GetNumber("ticks")) {}

  uint32_t jobs() const { return jobs_; }

  // One job.
  void Run() {
    const uint32_t index = started_++;
    if (!stopped_) Spin((10 + (Mix(1, index) % 91)) * kMillisecond);
  }

  // Once every job has been spawned. Jobs that start afterwards end at once.
  Reply MeasureLateness() {
    std::vector<uint64_t> lateness(ticks_);
    for (uint64_t& late : lateness) {
      const uint64_t due = Now() + kMillisecond;
      Sleep(kMillisecond);
      late = Now() - due;
    }
    const bool busy = started_ > 0 && started_ < jobs_;
    stopped_ = true;
    return {{"p99_ns", ComputeP99(lateness)}, {"busy_throughout", busy}};
  }

 private:
  const uint32_t jobs_;
  const uint32_t ticks_;
  std::atomic<uint32_t> started_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_HEALTH_H_
