// Reorders a batch so that the tasks of each group are adjacent. Groups keep
// the order of their first tasks, and tasks keep their order within a group.
#ifndef TAKEAWAY_CORE_SCHEDULER_TASK_GROUPER_H_
#define TAKEAWAY_CORE_SCHEDULER_TASK_GROUPER_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>

#include "core/containers/task_size.h"

namespace takeaway {

class TaskGrouper {
 public:
  TaskGrouper(size_t task_size, size_t group_offset, size_t max_task_count);

  void Regroup(TaskSpan tasks, char* out);

  // Returns the bytes at the start of `tasks` that belong to one group.
  size_t GetFirstGroupBytes(TaskSpan tasks) const {
    const uint32_t id = GetGroupId(tasks.data());
    size_t bytes = task_size_;
    while (bytes < tasks.size() && GetGroupId(&tasks[bytes]) == id) {
      bytes += task_size_;
    }
    return bytes;
  }

 private:
  struct Group {
    uint32_t id;
    uint32_t bytes;  // first its size, then the offset of its next task
  };

  uint32_t GetGroupId(const char* task) const {
    uint32_t id = 0;
    std::memcpy(&id, task + group_offset_, sizeof(id));
    return id;
  }

  const size_t task_size_;
  const size_t group_offset_;
  // Groups are numbered from 1, in order of appearance.
  const std::unique_ptr<Group[]> groups_;
  const std::unique_ptr<uint16_t[]> number_by_hash_;
  const std::unique_ptr<uint16_t[]> number_by_task_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_TASK_GROUPER_H_
