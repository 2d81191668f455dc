// grouped: tasks of 8 kinds in random order, each kind with its own code and
// its own table, as the passes of a compiler have.

#include <array>
#include <bit>
#include <span>
#include <utility>

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/interfaces.h"

namespace bench::library {
namespace {

constexpr uint32_t kKinds = 8;
constexpr uint32_t kTableSize = 4096;  // 16 KiB: one fits the L1 cache, not all

struct KindTask {
  uint32_t kind;
  uint32_t value;
};

using Table = std::array<uint32_t, kTableSize>;

template <uint32_t kKind>
uint64_t RunKind(std::span<const KindTask> tasks, const Table& table,
                 uint32_t lookups) {
  uint64_t sum = 0;
  for (const KindTask task : tasks) {
    uint32_t state = task.value;
    for (uint32_t step = 0; step < lookups; ++step) {
      state = std::rotl(state, kKind + 1) ^ table[state % kTableSize];
    }
    sum += state;
  }
  return sum;
}

constexpr std::array kPasses = {RunKind<0>, RunKind<1>, RunKind<2>, RunKind<3>,
                                RunKind<4>, RunKind<5>, RunKind<6>, RunKind<7>};

struct alignas(kBodyAlignment) KindsBody {
  void RunGroup(std::span<const KindTask> tasks) {
    const uint32_t kind = tasks[0].kind;
    sum += kPasses[kind](tasks, tables[kind], lookups);
  }

  const Table* tables = nullptr;
  uint32_t lookups = 0;
  uint64_t sum = 0;
};

template <bool kGrouped>
void ExecuteKinds(tq_worker_t* /*worker*/, void* data, size_t count,
                  void* /*user*/) {
  KindsBody& body = *this_thread_body<KindsBody>;
  const std::span tasks(static_cast<const KindTask*>(data), count);
  if (kGrouped) {
    body.RunGroup(tasks);
  } else {
    for (const KindTask& task : tasks) body.RunGroup({&task, 1});
  }
}

KindTask MakeTask(uint32_t id) { return {Mix(2, id) % kKinds, Mix(3, id)}; }

}  // namespace

Reply RunGrouped(const Request& request) {
  const uint32_t count = request.GetNumber("count");
  std::vector<Table> tables(kKinds);
  for (uint32_t i = 0; i < kKinds * kTableSize; ++i) {
    tables[i / kTableSize][i % kTableSize] = Mix(4, i);
  }
  tq_config_t config = MakeConfig(request, sizeof(KindTask));
  config.execute_batch = ExecuteKinds<false>;
  if (request.GetFlag("grouped")) {
    config.flags = TQ_GROUPED;
    config.group_offset = offsetof(KindTask, kind);
    config.execute_batch = ExecuteKinds<true>;
  }
  KindsBody sequential = {tables.data(), request.GetNumber("lookups")};
  std::vector<KindsBody> bodies(config.workers, sequential);
  AssignBodies(bodies, config);

  const uint64_t start = Now();
  const Queue queue = MakeQueue(config);
  SubmitEach(queue.get(), count, [](uint32_t id) { return MakeTask(id); });
  CHECK_OK(tq_queue_run(queue.get()));
  const uint64_t ns = Now() - start;

  for (uint32_t id = 0; id < count; ++id) {
    const KindTask task = MakeTask(id);
    sequential.RunGroup({&task, 1});
  }
  return {{"ns", ns},
          {"sum", SumCounters(bodies, &KindsBody::sum)},
          {"expected_sum", sequential.sum}};
}

}  // namespace bench::library
