#include "core/containers/task_list.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "tests/unit/support/pool_exhaustion.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/task_arena.h"

namespace takeaway {
namespace {

// A list and its expected contents.
struct ModelledList {
  TaskList list;
  TaskBytes model;
};

size_t CountChunks(const TaskList& list) {
  size_t chunk_count = 0;
  list.ForEachSpan([&](TaskSpan /*span*/) { ++chunk_count; });
  return chunk_count;
}

// Removes the tasks whose first byte is below `threshold`.
void CheckRemoveIf(ModelledList& target, size_t threshold, TaskArena& arena) {
  const auto is_removed = [&](const char* task) {
    return static_cast<unsigned char>(*task) < threshold;
  };
  TaskBytes visited;
  target.list.RemoveIf(
      [&](const char* task) {
        visited.append(task, arena.task_size());
        return is_removed(task);
      },
      arena.cache);
  EXPECT_EQ(visited, target.model);
  target.model.clear();
  for (const auto task : SplitTasks(visited, arena.task_size())) {
    if (!is_removed(task.data())) target.model += task;
  }
}

void ApplyRandomOperation(ModelledList& target, ModelledList& other,
                          TaskArena& arena, Random& random) {
  auto& [list, model] = target;
  ChunkCache& cache = arena.cache;
  const size_t task_size = arena.task_size();
  const size_t bytes =
      task_size * random.NextCount(3 * cache.payload_bytes() / task_size);
  TaskBytes tasks = random.NextBytes(bytes);
  const auto check_split_bytes = [&](const TaskList& split) {
    EXPECT_LE(split.bytes(), bytes);
    EXPECT_TRUE(ScopedPoolExhaustion::is_active() ||
                split.bytes() == std::min(bytes, model.size()));
  };
  switch (random.NextInRange(0, 12)) {
    case 0:
    case 1:
      if (list.PushBack(tasks, cache)) model += tasks;
      break;
    case 2:
      if (list.PushFront(tasks, cache)) model.insert(0, tasks);
      break;
    case 3:
      tasks.resize(list.PopFront(tasks.data(), bytes, cache));
      EXPECT_EQ(tasks, RemovePrefix(model, bytes));
      break;
    case 4:
      if (list.empty()) break;
      list.PopBack(tasks.data(), cache);
      EXPECT_EQ(tasks.substr(0, task_size), RemoveSuffix(model, task_size));
      break;
    case 5:
      list.Append(std::move(other.list), cache);
      model += std::exchange(other.model, {});
      break;
    case 6:
      list.Prepend(std::move(other.list), cache);
      model.insert(0, std::exchange(other.model, {}));
      break;
    case 7: {
      TaskList front = list.SplitFront(bytes, cache);
      check_split_bytes(front);
      other.model += RemovePrefix(model, front.bytes());
      other.list.Append(std::move(front), cache);
      break;
    }
    case 8: {
      TaskList back = list.SplitBack(bytes, cache);
      check_split_bytes(back);
      other.model.insert(0, RemoveSuffix(model, back.bytes()));
      other.list.Prepend(std::move(back), cache);
      break;
    }
    case 9: {
      TaskList front = list.SplitChunks(random.NextInRange(1, 3));
      EXPECT_EQ(front.empty(), model.empty());
      const TaskBytes expected = RemovePrefix(model, front.bytes());
      EXPECT_EQ(arena.ConsumeList(std::move(front)), expected);
      break;
    }
    case 10:
      list.Reverse(cache);
      model = ReverseTaskOrder(model, task_size);
      break;
    case 11:
      CheckRemoveIf(target, random.NextCount(256), arena);
      break;
    default:
      model = random.NextBytes(model.size());
      list.Overwrite(model.data());
  }
}

TEST(TaskList, MatchesADequeAtEveryTaskSizeWithOrWithoutMemory) {
  for (size_t task_size = 1; task_size <= kMaxTaskSize && !HasFailure();
       ++task_size) {
    SCOPED_TRACE(testing::Message() << "task_size " << task_size);
    Random random(task_size);
    TaskArena arena(task_size);
    ModelledList lists[2];
    std::optional<ScopedPoolExhaustion> exhaustion;
    for (int step = 0; step < 300 && !HasFailure(); ++step) {
      if (step == 200) exhaustion.emplace(arena.pool, arena.cache, 1);
      const size_t index = random.NextInRange(0, 1);
      ApplyRandomOperation(lists[index], lists[1 - index], arena, random);
      for (const auto& [list, model] : lists) EXPECT_EQ(ReadTasks(list), model);
    }
    for (auto& [list, model] : lists) list.Clear(arena.cache);
  }
}

TEST(TaskList, CoalescesShortListsIntoFullChunks) {
  TaskArena arena(8);
  TaskList list;
  for (int i = 0; i < 5000; ++i) {
    list.Append(arena.MakeList("appended"), arena.cache);
    list.Prepend(arena.MakeList("in front"), arena.cache);
  }
  EXPECT_LE(CountChunks(list), list.bytes() / arena.cache.payload_bytes() + 2);
  list.Clear(arena.cache);
}

TEST(TaskList, RemoveIfCoalescesTheRemainingTasksWithoutAllocating) {
  TaskArena arena(8);
  const TaskBytes tasks =
      Random(1).NextBytes(100 * arena.cache.payload_bytes());
  ModelledList target = {arena.MakeList(tasks), tasks};
  const ScopedPoolExhaustion exhaustion(arena.pool, arena.cache, 0);
  // These remove no task, about 15 of every 16 tasks, and every task.
  for (const size_t threshold : {0, 240, 256}) {
    CheckRemoveIf(target, threshold, arena);
    EXPECT_EQ(ReadTasks(target.list), target.model);
    EXPECT_LE(CountChunks(target.list),
              2 * target.model.size() / arena.cache.payload_bytes());
  }
  EXPECT_TRUE(target.list.empty());
}

}  // namespace
}  // namespace takeaway
