// The reference model of a sequence of tasks: their bytes in a string.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_BYTES_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_BYTES_H_

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace takeaway {

using TaskBytes = std::string;

inline std::vector<std::string_view> SplitTasks(std::string_view tasks,
                                                size_t task_size) {
  std::vector<std::string_view> views;
  for (size_t offset = 0; offset < tasks.size(); offset += task_size) {
    views.push_back(tasks.substr(offset, task_size));
  }
  return views;
}

inline TaskBytes ReverseTaskOrder(const TaskBytes& tasks, size_t task_size) {
  TaskBytes reversed;
  for (size_t end = tasks.size(); end > 0; end -= task_size) {
    reversed.append(tasks, end - task_size, task_size);
  }
  return reversed;
}

// Sorts in the order of memcmp.
inline TaskBytes SortByBytes(const TaskBytes& tasks, size_t task_size) {
  std::vector<std::string_view> views = SplitTasks(tasks, task_size);
  std::sort(views.begin(), views.end());
  TaskBytes sorted;
  for (const std::string_view task : views) sorted += task;
  return sorted;
}

// Both remove and return up to `max_bytes` from one end of `tasks`.
inline TaskBytes RemovePrefix(TaskBytes& tasks, size_t max_bytes) {
  TaskBytes prefix = tasks.substr(0, max_bytes);
  tasks.erase(0, max_bytes);
  return prefix;
}

inline TaskBytes RemoveSuffix(TaskBytes& tasks, size_t max_bytes) {
  const size_t kept_bytes = tasks.size() - std::min(max_bytes, tasks.size());
  TaskBytes suffix = tasks.substr(kept_bytes);
  tasks.resize(kept_bytes);
  return suffix;
}

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_BYTES_H_
