// The task that most tests queue, and the tracker that accounts for each one.
#ifndef TESTS_SUPPORT_TASK_H_
#define TESTS_SUPPORT_TASK_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace takeaway::test {

struct Task {
  uint32_t id;
  uint32_t group;
  uint64_t key;
};
using Tasks = std::span<const Task>;

inline constexpr uint32_t kGroupCount = 8;

// A bijective hash.
uint64_t Hash(uint64_t value);

// A task whose key and group are hashes of its id.
Task MakeTask(uint32_t id);
std::vector<Task> MakeTasks(uint32_t count, uint32_t first_id = 0);

// Checks "exactly once" in constant memory: a hash of each task is added when
// it is accepted and subtracted when it ends, so any task lost, repeated or
// altered leaves a remainder. It is all relaxed, so that it gives
// ThreadSanitizer no ordering that the library has not.
class TaskTracker {
 public:
  enum Event : uint8_t { kAccepted, kRan, kDropped, kEventCount };

  void Record(Event event, Tasks tasks);
  uint64_t accepted() const { return Count(kAccepted); }
  uint64_t ran() const { return Count(kRan); }
  uint64_t dropped() const { return Count(kDropped); }
  void ExpectEachTaskEndedOnce() const;

 private:
  struct alignas(64) Shard {
    std::array<std::atomic<uint64_t>, kEventCount> counts;
    std::atomic<uint64_t> remainder;
  };

  uint64_t Count(Event event) const;

  std::array<Shard, 16> shards_{};
};

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_TASK_H_
