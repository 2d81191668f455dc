#include "tests/support/task.h"

#include <gtest/gtest.h>

namespace takeaway::test {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

uint32_t GetThreadIndex() {
  static std::atomic<uint32_t> threads = 0;
  thread_local const uint32_t number = threads.fetch_add(1, kRelaxed);
  return number;
}

}  // namespace

uint64_t Hash(uint64_t value) {
  value = (value + 1) * 0x9E3779B97F4A7C15;
  value = (value ^ value >> 32) * 0xD6E8FEB86659FD93;
  return value ^ value >> 32;
}

Task MakeTask(uint32_t id) {
  const uint64_t key = Hash(id);
  return {
      .id = id, .group = static_cast<uint32_t>(key % kGroupCount), .key = key};
}

std::vector<Task> MakeTasks(uint32_t count, uint32_t first_id) {
  std::vector<Task> tasks(count);
  for (Task& task : tasks) task = MakeTask(first_id++);
  return tasks;
}

void TaskTracker::Record(Event event, Tasks tasks) {
  uint64_t sum = 0;
  for (const Task& task : tasks) {
    sum += Hash(Hash(task.key) ^ uint64_t{task.group} << 32 ^ task.id);
  }
  Shard& shard = shards_[GetThreadIndex() % shards_.size()];
  shard.remainder.fetch_add(event == kAccepted ? sum : -sum, kRelaxed);
  shard.counts[event].fetch_add(tasks.size(), kRelaxed);
}

uint64_t TaskTracker::Count(Event event) const {
  uint64_t count = 0;
  for (const Shard& shard : shards_) {
    count += shard.counts[event].load(kRelaxed);
  }
  return count;
}

void TaskTracker::ExpectEachTaskEndedOnce() const {
  uint64_t remainder = 0;
  for (const Shard& shard : shards_) {
    remainder += shard.remainder.load(kRelaxed);
  }
  EXPECT_EQ(accepted(), ran() + dropped());
  EXPECT_EQ(remainder, 0U) << "the tasks that ended are not those accepted";
}

}  // namespace takeaway::test
