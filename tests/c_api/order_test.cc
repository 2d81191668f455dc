// Which task comes next: exact with one worker, close with several.
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <limits>
#include <random>
#include <set>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

// Every numeric key converts to this type exactly.
using WideKey = long double;  // NOLINT(google-runtime-float)

struct KeyType {
  uint32_t type;
  size_t size;
  WideKey (*read)(const void*);
  std::vector<uint64_t> edge_values;  // bit patterns
};

template <typename Key>
KeyType MakeKeyType(uint32_t type) {
  using Limits = std::numeric_limits<Key>;
  KeyType result = {type, sizeof(Key), [](const void* bytes) -> WideKey {
                      Key key;
                      std::memcpy(&key, bytes, sizeof key);
                      return key;
                    }};
  for (const Key key : {Key{0}, Key{1}, Limits::min(), Limits::max(),
                        Limits::infinity(), Limits::quiet_NaN()}) {
    uint64_t bits = 0;
    std::memcpy(&bits, &key, sizeof key);
    const uint64_t sign = uint64_t{1} << (8 * sizeof key - 1);
    result.edge_values.insert(result.edge_values.end(),
                              {bits, bits ^ sign, ~bits});
  }
  return result;
}

void ExpectKeysInOrder(const KeyType& key, size_t task_size, uint32_t offset,
                       uint32_t flags) {
  constexpr size_t kCount = 3000;
  std::vector<uint8_t> tasks(kCount * task_size);
  for (size_t i = 0; i < kCount; ++i) {
    const uint64_t bits =
        i % 8 == 0 ? key.edge_values[i / 8 % key.edge_values.size()] : Hash(i);
    std::memcpy(&tasks[i * task_size + offset], &bits, key.size);
  }
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = task_size,
                              .workers = 1,
                              .flags = flags | TQ_ONESHOT,
                              .key_type = key.type,
                              .key_offset = offset};
  tq_queue_t* queue = nullptr;
  tq_worker_t* worker = nullptr;
  EXPECT_OK(tq_queue_create(&config, &queue, nullptr));
  EXPECT_OK(tq_worker_create(queue, 0, &worker));
  EXPECT_OK(tq_worker_push_many(worker, tasks.data(), kCount));
  const int direction = flags == TQ_LOWEST_FIRST ? -1 : 1;
  std::vector<WideKey> keys;
  while (tq_worker_next(worker, tasks.data()) == TQ_OK) {
    keys.push_back(direction * key.read(&tasks[offset]));
  }
  EXPECT_OK(tq_queue_destroy(queue));
  EXPECT_EQ(keys.size(), kCount);
  EXPECT_TRUE(std::ranges::is_sorted(keys, [](WideKey a, WideKey b) {
    return a > b || (std::isnan(b) && !std::isnan(a));
  }));
}

TEST(Order, EveryKeyTypeSortsBothWaysWithNanLast) {
  for (const KeyType& key :
       {MakeKeyType<uint32_t>(TQ_KEY_U32), MakeKeyType<uint64_t>(TQ_KEY_U64),
        MakeKeyType<int32_t>(TQ_KEY_I32), MakeKeyType<int64_t>(TQ_KEY_I64),
        MakeKeyType<float>(TQ_KEY_F32), MakeKeyType<double>(TQ_KEY_F64)}) {
    for (const size_t size : {key.size, size_t{8}, size_t{13}, size_t{16},
                              size_t{32}, size_t{256}}) {
      SCOPED_TRACE(testing::Message() << "type " << key.type << ", " << size);
      ExpectKeysInOrder(key, size, 0, TQ_LOWEST_FIRST);
      ExpectKeysInOrder(key, size, size - key.size, 0);
    }
  }
}

TEST(Order, LowestFirstReversesAComparator) {
  Queue queue({.order = Order::kCompare, .flags = TQ_LOWEST_FIRST});
  EXPECT_OK(queue.Submit(MakeTasks(3000)));
  const std::vector<Task> tasks = queue.PollAll(queue.CreateWorker(0));
  EXPECT_EQ(tasks.size(), 3000U);
  EXPECT_TRUE(std::ranges::is_sorted(tasks, {}, &Task::key));
}

// The key of the n-th task.
using KeyPattern = uint64_t (*)(uint64_t n);
constexpr std::array<KeyPattern, 7> kKeyPatterns = {
    Hash,
    [](uint64_t) { return uint64_t{7}; },
    [](uint64_t n) { return n; },
    [](uint64_t n) { return ~n; },
    [](uint64_t n) { return Hash(n) % 3; },
    [](uint64_t n) { return Hash(n % 4) + Hash(n) % 100; },
    [](uint64_t n) { return Hash(n) >> n % 64; }};

// The tasks that a single worker holds.
class OrderModel {
 public:
  explicit OrderModel(Order order) : order_(order) {}

  size_t size() const { return ids_.size() + keys_.size(); }

  void Add(const Task& task) {
    if (HasPriorities(order_)) {
      keys_.insert(task.key);
    } else {
      ids_.push_back(task.id);
    }
  }

  // Removes the best task, and says whether `task` is as good.
  bool RemoveBest(const Task& task) {
    if (HasPriorities(order_)) {
      return keys_.extract(std::prev(keys_.end())).value() == task.key;
    }
    const auto best = order_ == Order::kNewest ? ids_.end() - 1 : ids_.begin();
    const bool same = *best == task.id;
    ids_.erase(best);
    return same;
  }

 private:
  Order order_;
  std::deque<uint32_t> ids_;
  std::multiset<uint64_t> keys_;
};

TEST_P(SingleWorker, AlwaysTakesTheBestTaskQueued) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 random(1);
  for (const KeyPattern pattern : kKeyPatterns) {
    Queue queue(ApplyParams({}));
    tq_worker_t* worker = queue.CreateWorker(0);
    OrderModel model(order());
    std::array<Task, 40> buffer;
    uint32_t id = 0;
    for (int phase = 0; phase < 40; ++phase) {
      for (uint32_t n = 1U << random() % 12; n > 0; --n, ++id) {
        const Task task = {.id = id, .key = pattern(id)};
        model.Add(task);
        // Without priorities, outside tasks are not ordered against local ones.
        EXPECT_OK(HasPriorities(order()) && random() % 50 == 0
                      ? queue.Submit(task)
                      : queue.Push(worker, task));
      }
      for (uint32_t n = 1U << random() % 9; n > 0 && model.size() > 0; --n) {
        std::span<Task> output(buffer.data(), 1 + random() % buffer.size());
        EXPECT_OK(queue.Take(worker, output, 0));
        for (const Task& task : output) {
          ASSERT_TRUE(model.RemoveBest(task)) << "task " << task.id;
        }
      }
    }
  }
}

TEST(Order, OldestFirstKeepsTheOrderOfSubmissions) {
  Queue queue({.order = Order::kOldest});
  for (const Task& task : MakeTasks(5000)) EXPECT_OK(queue.Submit(task));
  const std::vector<Task> tasks = queue.PollAll(queue.CreateWorker(0));
  EXPECT_EQ(tasks.size(), 5000U);
  EXPECT_TRUE(std::ranges::is_sorted(tasks, {}, &Task::id));
}

TEST(Order, ARecursiveJobQueuesOnlyItsDepth) {
  constexpr uint32_t kDepth = 16;
  uint64_t peak = 0;
  Queue queue({.execute = [&](tq_worker_t* worker, Task task) {
    queue.PushChildren(worker, task, (1 << kDepth) - 1);
    peak = std::max(peak, queue.tracker().accepted() - queue.tracker().ran());
  }});
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), (1U << kDepth) - 1);
  EXPECT_LE(peak, kDepth);
}

TEST(Order, ComparisonsPerTaskAreLogarithmicForAnyKeyPattern) {
  constexpr uint32_t kLog2Count = 13;
  for (const KeyPattern pattern : kKeyPatterns) {
    uint64_t comparisons = 0;
    uint32_t id = 0;
    const auto push = [&](Queue& queue, tq_worker_t* worker) {
      EXPECT_OK(queue.Push(worker, {.id = id, .key = pattern(id)}));
      ++id;
    };
    Queue queue({.order = Order::kCompare, .compare = [&](Task a, Task b) {
                   ++comparisons;
                   return (a.key > b.key ? 1 : 0) - (a.key < b.key ? 1 : 0);
                 }});
    tq_worker_t* worker = queue.CreateWorker(0);
    while (id < 1 << kLog2Count) push(queue, worker);
    for (Task task; queue.Poll(worker, task) == TQ_OK;) {
      if (id < 2 << kLog2Count) push(queue, worker);
    }
    EXPECT_EQ(queue.tracker().ran(), 2U << kLog2Count);
    EXPECT_LE(comparisons / id, 4 * kLog2Count);
  }
}

// One thread steps the workers in turn, so load on the machine cannot favour
// one of them. Each task is replaced by a worse one.
TEST_P(MultipleWorkersWithPriorities, RankErrorStaysNearTheBatchSize) {
  constexpr uint32_t kBatch = 16;
  constexpr uint32_t kBacklog = 20'000;
  constexpr uint32_t kSteps = 30'000;
  Queue queue(ApplyParams({.batch_size = kBatch}));
  std::vector<tq_worker_t*> handles;
  while (handles.size() < workers())
    handles.push_back(queue.CreateWorker(handles.size()));
  std::multiset<uint64_t, std::greater<>> keys;
  uint32_t id = 0;
  const auto push_below = [&](tq_worker_t* worker, uint64_t key) {
    const Task task = {.id = id, .key = key - (Hash(id) >> 40)};
    ++id;
    keys.insert(task.key);
    EXPECT_OK(queue.Push(worker, task));
  };
  while (id < kBacklog) push_below(handles[0], UINT64_MAX);
  uint64_t error_sum = 0;
  uint64_t sample_count = 0;
  for (uint32_t step = 0; step < kSteps; ++step) {
    tq_worker_t* worker = handles[step % workers()];
    Task task;
    if (EXPECT_STATUS(queue.Poll(worker, task), TQ_OK, TQ_PENDING) != TQ_OK) {
      continue;
    }
    const auto taken = keys.lower_bound(task.key);
    ASSERT_TRUE(taken != keys.end() && *taken == task.key);
    constexpr uint32_t kSampleInterval = 67;
    if (step >= kSteps / 2 && step % kSampleInterval == 0) {
      error_sum += std::distance(keys.begin(), taken);
      ++sample_count;
    }
    keys.erase(taken);
    push_below(worker, task.key);
  }
  ASSERT_GE(queue.tracker().ran(), kSteps / 10 * 9);
  EXPECT_LE(error_sum / sample_count, 4 * kBatch * workers());
}

TEST_P(AnyWorkersAndOrder, EachSpanHoldsOneGroup) {
  constexpr uint32_t kSize = 4000;
  Queue queue(ApplyParams(
      {.flags = TQ_GROUPED,
       .spans = true,
       .on_span =
           [](Tasks span) {
             EXPECT_EQ(std::ranges::count(span, span[0].group, &Task::group),
                       std::ssize(span));
           },
       .execute =
           [&](tq_worker_t* worker, Task task) {
             queue.PushChildren(worker, task, kSize);
           }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), kSize);
}

TEST_P(SingleWorker, TasksRegroupOnlyWithinABatch) {
  constexpr int kBatch = 64;
  constexpr int kCount = 20'000;
  Queue queue(ApplyParams({.flags = TQ_GROUPED, .batch_size = kBatch}));
  tq_worker_t* worker = queue.CreateWorker(0);
  for (Task task : MakeTasks(kCount)) {
    task.key = task.id;
    EXPECT_OK(queue.Push(worker, task));
  }
  std::array<Task, kCount> buffer;
  size_t longest = 0;
  for (int position = 0; position < kCount;) {
    std::span<Task> output(buffer);
    ASSERT_EQ(queue.Take(worker, output, 0), TQ_OK);
    longest = std::max(longest, output.size());
    for (const Task& task : output) {
      ASSERT_EQ(task.group, output[0].group);
      const int id = static_cast<int>(task.id);
      const int rank = order() == Order::kOldest ? id : kCount - 1 - id;
      ASSERT_LT(std::abs(rank - position++), kBatch);
    }
  }
  EXPECT_GT(longest, 1U);
  EXPECT_LE(longest, size_t{kBatch});
}

// Every task of group 0 pushes another, until the task of group 1 has run.
TEST_P(SingleWorker, NoGroupStarves) {
  bool other_ran = false;
  Queue queue(ApplyParams({.flags = TQ_GROUPED,
                           .spans = true,
                           .execute = [&](tq_worker_t* worker, Task task) {
                             other_ran |= task.group == 1;
                             if (!other_ran)
                               EXPECT_OK(queue.Push(worker, task));
                           }}));
  const std::array<Task, 3> tasks = {
      {{.group = 0}, {.group = 1}, {.group = 0}}};
  EXPECT_OK(queue.Submit(tasks));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_TRUE(other_ran);
}

}  // namespace
}  // namespace takeaway::test
