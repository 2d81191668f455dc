// sweep: hold with any task size, order, key pattern, fan-out and duration.

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <vector>

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/interfaces.h"
#include "tests/benchmarks/workloads/key_patterns.h"

namespace bench::library {
namespace {

// The format of a task too small for any key_type: its first byte.
constexpr uint32_t kByteKey = TQ_KEY_NONE;
// Signed keys start below zero.
constexpr int32_t kBias = kMixRange / 2;
// Wide keys use bits on both sides of the middle.
constexpr int64_t kWidening = 1 << 16;

template <typename Number>
Number Load(const void* task) {
  Number number;
  std::memcpy(&number, task, sizeof number);
  return number;
}

// The first bytes of a little-endian task with this key.
uint64_t Encode(uint32_t format, uint32_t key) {
  const int32_t biased = static_cast<int32_t>(key) - kBias;
  switch (format) {
    case TQ_KEY_U64:
      return key * kWidening;
    case TQ_KEY_I32:
      return static_cast<uint32_t>(biased);
    case TQ_KEY_I64:
      return biased * kWidening;
    case TQ_KEY_F32:
      return std::bit_cast<uint32_t>(static_cast<float>(biased));
    case TQ_KEY_F64:
      return std::bit_cast<uint64_t>(static_cast<double>(biased));
    default:
      return key;
  }
}

uint32_t Decode(uint32_t format, const void* task) {
  switch (format) {
    case TQ_KEY_U32:
      return Load<uint32_t>(task);
    case TQ_KEY_U64:
      return Load<uint64_t>(task) / kWidening;
    case TQ_KEY_I32:
      return Load<int32_t>(task) + kBias;
    case TQ_KEY_I64:
      return (Load<int64_t>(task) / kWidening) + kBias;
    case TQ_KEY_F32:
      return static_cast<int64_t>(Load<float>(task)) + kBias;
    case TQ_KEY_F64:
      return static_cast<int64_t>(Load<double>(task)) + kBias;
    default:
      return Load<uint8_t>(task);
  }
}

template <typename Key>
int Compare(const void* a, const void* b, void* /*user*/) {
  return static_cast<int>(Load<Key>(a) > Load<Key>(b)) -
         static_cast<int>(Load<Key>(a) < Load<Key>(b));
}

struct Shape {
  uint32_t size;
  uint32_t format;
  uint32_t fan_out;
  uint32_t spin;
  KeyPattern pattern;
};

// Pushes as many tasks as it runs, fan_out at a time, while the budget lasts.
// The keys that went in must add up to those that came out.
template <bool kLogged>
struct alignas(kBodyAlignment) SweepBody {
  struct Task {
    std::array<std::byte, TQ_MAX_TASK_SIZE> bytes;
  };
  static constexpr int64_t kBudgetChunk = 256;

  // Only the first shape.size bytes of the task exist.
  void Run(const Task& task, auto push) {
    const uint32_t key = Decode(shape.format, &task);
    ++tasks;
    sum += key;
    log.Take(key);
    if (shape.spin != 0) Spin(shape.spin);
    if (--surplus >= 0) return;
    for (uint32_t i = 0; i < shape.fan_out && MayPush(); ++i, ++surplus) {
      log.Push(Write(shape.pattern.MakeChildKey(key, pushed), &child));
      push(child);
    }
  }

  // Writes 8 bytes, and returns the key as rounding has left it.
  uint32_t Write(uint32_t key, void* task) {
    const uint64_t word = Encode(shape.format, key);
    std::memcpy(task, &word, sizeof word);
    key = Decode(shape.format, &word);
    ++pushed;
    pushed_sum += key;
    return key;
  }

  bool MayPush() {
    if (local_budget == 0) {
      if (budget->load() <= 0) return false;
      budget->fetch_sub(kBudgetChunk);
      local_budget = kBudgetChunk;
    }
    --local_budget;
    return true;
  }

  Shape shape;
  std::atomic<int64_t>* budget = nullptr;
  int64_t local_budget = 0;
  int64_t surplus = 0;  // pushes less tasks
  uint64_t tasks = 0;
  uint64_t sum = 0;
  uint64_t pushed = 0;
  uint64_t pushed_sum = 0;
  alignas(kBodyAlignment) Task child = {};
  std::vector<std::byte> children;
  OptionalLog<kLogged> log;
};

template <typename Body>
void ExecuteSizedBatch(tq_worker_t* worker, void* tasks, size_t count,
                       void* /*user*/) {
  using Task = typename Body::Task;
  Body& body = *this_thread_body<Body>;
  const size_t size = body.shape.size;
  const size_t max_size =
      ((count + body.shape.fan_out) * size) + sizeof(uint64_t);
  if (body.children.size() < max_size) body.children.resize(max_size);
  size_t children = 0;
  for (size_t i = 0; i < count; ++i) {
    const void* task = static_cast<std::byte*>(tasks) + (i * size);
    body.Run(*static_cast<const Task*>(task), [&](const Task& child) {
      std::memcpy(&body.children[children++ * size], &child, sizeof(uint64_t));
    });
  }
  if (children != 0)
    tq_worker_push_many(worker, body.children.data(), children);
}

void SubmitSeeds(tq_queue_t* queue, uint32_t count, auto& body) {
  constexpr uint32_t kBatchSize = 256;
  const size_t size = body.shape.size;
  std::vector<std::byte> tasks((kBatchSize * size) + sizeof(uint64_t));
  for (uint32_t first = 0; first < count; first += kBatchSize) {
    const uint32_t batch_size = std::min(kBatchSize, count - first);
    for (uint32_t i = 0; i < batch_size; ++i) {
      body.Write(body.shape.pattern.MakeSeedKey(first + i), &tasks[i * size]);
    }
    CHECK_OK(tq_queue_submit(queue, tasks.data(), batch_size, TQ_FOREVER));
  }
}

tq_config_t MakeSweepConfig(const Request& request) {
  tq_config_t config = MakeConfig(request, request.GetNumber("size"));
  config.key_type = request.GetNumber("key_type");
  if (request.GetFlag("compare")) {
    config.compare = config.task_size < sizeof(uint32_t) ? Compare<uint8_t>
                                                         : Compare<uint32_t>;
  }
  if (config.key_type != TQ_KEY_NONE || config.compare != nullptr) {
    config.flags = TQ_LOWEST_FIRST;
  }
  if (request.GetFlag("fifo")) config.flags = TQ_FIFO;
  return config;
}

uint32_t GetKeyFormat(const tq_config_t& config) {
  if (config.key_type != TQ_KEY_NONE) return config.key_type;
  return config.task_size < sizeof(uint32_t) ? kByteKey : uint32_t{TQ_KEY_U32};
}

}  // namespace

Reply RunSweep(const Request& request) {
  const tq_config_t config = MakeSweepConfig(request);
  const uint32_t backlog = request.GetNumber("backlog");
  const uint32_t pushes = request.GetNumber("pushes");
  const Shape shape = {
      request.GetNumber("size"), GetKeyFormat(config),
      request.GetNumber("fan_out"), request.GetNumber("spin_ns"),
      KeyPattern(static_cast<KeyPattern::Kind>(request.GetNumber("pattern")),
                 backlog, pushes)};
  return RunWithLogging(request, [&](auto logged) -> Reply {
    using Body = SweepBody<logged>;
    alignas(kBodyAlignment) std::atomic<int64_t> budget = pushes;
    auto bodies = MakeBodies<Body>(config.workers, shape, &budget);
    SweepBody<false> seeder = {shape};
    const uint64_t ns = Schedule(
        request, config, bodies,
        [&](tq_queue_t* queue) { SubmitSeeds(queue, backlog, seeder); },
        ExecuteSizedBatch<Body>);
    SaveLogs(request, bodies);
    return {
        {"ns", ns},
        {"tasks", SumCounters(bodies, &Body::tasks)},
        {"expected_tasks", seeder.pushed + SumCounters(bodies, &Body::pushed)},
        {"sum", SumCounters(bodies, &Body::sum)},
        {"expected_sum",
         seeder.pushed_sum + SumCounters(bodies, &Body::pushed_sum)}};
  });
}

}  // namespace bench::library
