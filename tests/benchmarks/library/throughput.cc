// tree, hold and uneven.

#include <atomic>

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/interfaces.h"
#include "tests/benchmarks/workloads/hold.h"
#include "tests/benchmarks/workloads/tree.h"
#include "tests/benchmarks/workloads/uneven.h"

namespace bench::library {
namespace {

std::atomic<uint64_t> comparisons = 0;

// Adds to the total when its thread ends, or earlier on request.
struct ThreadComparisons {
  ~ThreadComparisons() { Report(); }
  void Report() { comparisons += std::exchange(count, 0); }
  uint64_t count = 0;
};
thread_local ThreadComparisons thread_comparisons;

int CountAndCompareKeys(const void* a, const void* b, void* user) {
  ++thread_comparisons.count;
  return CompareKeys(a, b, user);
}

}  // namespace

Reply RunTree(const Request& request) {
  auto bodies = MakeBodies<TreeBody>(request.GetNumber("workers"));
  const TreeBody::Task root = {request.GetNumber("depth")};
  const uint64_t ns =
      Schedule(request, MakeConfig(request, sizeof root), bodies,
               [&](tq_queue_t* queue) { SubmitOne(queue, root); });
  return {{"ns", ns}, {"tasks", SumCounters(bodies, &TreeBody::tasks)}};
}

Reply RunHold(const Request& request) {
  tq_config_t config = MakeKeyedConfig(request);
  const bool counted = config.compare != nullptr && request.GetText("log");
  if (counted) config.compare = CountAndCompareKeys;
  Reply reply = TimeHold(request, config.workers, [&](auto& bodies) {
    return Schedule(request, config, bodies, [&](tq_queue_t* queue) {
      SubmitEach(queue, request.GetNumber("backlog"),
                 [](uint32_t id) { return MakeHoldSeed(id); });
    });
  });
  if (counted) {
    thread_comparisons.Report();
    reply.emplace_back("comparisons", comparisons.exchange(0));
  }
  return reply;
}

Reply RunUneven(const Request& request) {
  return TimeUneven(request, [&](auto& bodies) {
    return Schedule(request, MakeConfig(request, sizeof UnevenBody::kRoot),
                    bodies, [&](tq_queue_t* queue) {
                      if (request.GetFlag("timeline")) {
                        CHECK_OK(tq_queue_timeline_start(queue, 0));
                      }
                      SubmitOne(queue, UnevenBody::kRoot);
                    });
  });
}

}  // namespace bench::library
