// Conversions between a TaskList and its reference model.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_ARENA_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_ARENA_H_

#include <gtest/gtest.h>

#include <cstddef>

#include "core/containers/task_list.h"
#include "tests/unit/support/task_bytes.h"

namespace takeaway {

// Also checks the invariants of `list`.
inline TaskBytes ReadTasks(const TaskList& list) {
  TaskBytes tasks;
  list.ForEachSpan([&](TaskSpan span) {
    EXPECT_FALSE(span.empty());
    tasks.append(span.data(), span.size());
  });
  EXPECT_EQ(tasks.size(), list.bytes());
  return tasks;
}

// The memory for tasks of one size.
struct TaskArena {
  explicit TaskArena(size_t task_size) : pool(task_size), cache(pool) {}

  size_t task_size() const { return pool.task_size(); }

  // Returns an empty list if memory is exhausted.
  TaskList MakeList(const TaskBytes& tasks) {
    TaskList list;
    list.PushBack(tasks, cache);
    return list;
  }
  TaskBytes ConsumeList(TaskList list) {
    TaskBytes tasks = ReadTasks(list);
    list.Clear(cache);
    return tasks;
  }

  ChunkPool pool;
  ChunkCache cache;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_TASK_ARENA_H_
