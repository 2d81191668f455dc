// The tasks of the scheduler's tests: one uint32_t key each, lowest first.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_KEY_TASKS_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_KEY_TASKS_H_

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "core/scheduler/config.h"
#include "core/scheduler/local_queue.h"
#include "tests/unit/support/task_arena.h"

namespace takeaway {

using Keys = std::vector<uint32_t>;
using KeySize = FixedSize<sizeof(uint32_t)>;

inline constexpr std::array kAllOrderings = {
    Ordering::kLifo, Ordering::kFifo, Ordering::kKey, Ordering::kComparator};

inline const char* AsTask(const uint32_t& key) {
  return reinterpret_cast<const char*>(&key);
}
inline char* AsBuffer(uint32_t& key) { return reinterpret_cast<char*>(&key); }
inline TaskSpan AsSpan(const Keys& keys) {
  return {reinterpret_cast<const char*>(keys.data()),
          keys.size() * sizeof(uint32_t)};
}
inline uint32_t ReadKey(const void* task) {
  uint32_t key = 0;
  std::memcpy(&key, task, sizeof(key));
  return key;
}
inline Keys ReadKeys(TaskSpan tasks) {
  Keys keys;
  for (size_t offset = 0; offset < tasks.size(); offset += sizeof(uint32_t)) {
    keys.push_back(ReadKey(&tasks[offset]));
  }
  return keys;
}

// Returns `count` consecutive keys.
inline Keys MakeKeys(uint32_t first, size_t count) {
  Keys keys(count);
  std::ranges::iota(keys, first);
  return keys;
}

inline SchedulerConfig MakeConfig(Ordering ordering,
                                  uint32_t worker_count = 2) {
  const auto compare = [](const void* a, const void* b, void* /*user*/) {
    return ReadKey(a) < ReadKey(b) ? 1 : 0;
  };
  return {.format = {sizeof(uint32_t),
                     ordering,
                     Key(KeyType::kU32, 0, /*lowest_first=*/true),
                     {compare}},
          .worker_count = worker_count};
}

struct KeyArena : TaskArena {
  KeyArena() : TaskArena(sizeof(uint32_t)) {}

  TaskList MakeKeyList(const Keys& keys) {
    TaskList list;
    EXPECT_TRUE(list.PushBack(AsSpan(keys), cache));
    return list;
  }
  Keys ConsumeKeys(TaskList list) {
    return ReadKeys(ConsumeList(std::move(list)));
  }
  // The keys that one chunk holds.
  size_t GetChunkKeyCount() const {
    return pool.payload_bytes() / sizeof(uint32_t);
  }
};

template <PushRule kRule>
bool TryPushKey(LocalQueue& queue, uint32_t key) {
  const KeySize size(sizeof(key));
  return queue.TryPush<kRule>(size, AsTask(key)) ||
         queue.Push<kRule>(size, AsTask(key), 1);
}

// Pushes one task at a time, as a worker does.
inline void PushKeys(LocalQueue& queue, PushRule rule, const Keys& keys) {
  using enum PushRule;
  constexpr std::array kPushes = {TryPushKey<kFront>, TryPushKey<kBack>,
                                  TryPushKey<kByKey>,
                                  TryPushKey<kByComparator>};
  for (const uint32_t key : keys) {
    ASSERT_TRUE(kPushes[std::to_underlying(rule)](queue, key));
  }
}

// Empties the batch.
inline Keys PopBatch(LocalQueue& queue) {
  Keys keys;
  while (queue.has_batch()) {
    queue.Pop(KeySize(sizeof(uint32_t)), AsBuffer(keys.emplace_back()));
  }
  return keys;
}

// Empties the queue, and returns its tasks in the order in which they run.
inline Keys PopAllKeys(LocalQueue& queue) {
  DropList no_tasks;
  queue.ApplyCutoff(std::nullopt, no_tasks);
  queue.FlushToBacklog(/*regroup=*/true);
  Keys keys;
  while (!queue.empty()) {
    queue.FillBatch(1, 1);
    keys.append_range(PopBatch(queue));
  }
  return keys;
}

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_KEY_TASKS_H_
