// burst: the memory that a large backlog takes, and what is kept afterwards.

#include <unistd.h>

#include <fstream>

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/interfaces.h"

namespace bench::library {
namespace {

uint64_t ReadResidentBytes() {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace

// Reports the resident set size with the queue alive, before the burst and
// after it.
Reply RunBurst(const Request& request) {
  using Body = HoldBody<false>;
  const uint32_t count = request.GetNumber("count");
  tq_config_t config = request.variant() == "unordered"
                           ? MakeConfig(request, sizeof(KeyedTask))
                           : MakeKeyedConfig(request);
  config.execute = Execute<Body>;
  auto bodies = MakeBodies<Body>(config.workers);
  AssignBodies(bodies, config);
  const Queue queue = MakeQueue(config);
  const uint64_t before = ReadResidentBytes();
  SubmitEach(queue.get(), count, [](uint32_t id) { return MakeHoldSeed(id); });
  const uint64_t full = ReadResidentBytes();
  CHECK_OK(tq_queue_run(queue.get()));
  Sleep(10 * kMillisecond);
  return {{"before_bytes", before},
          {"full_bytes", full},
          {"after_bytes", ReadResidentBytes()},
          {"tasks", SumCounters(bodies, &Body::tasks)},
          {"expected_tasks", count}};
}

}  // namespace bench::library
