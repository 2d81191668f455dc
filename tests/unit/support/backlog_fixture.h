// A Backlog with its memory, and operations that take and return TaskBytes.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_BACKLOG_FIXTURE_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_BACKLOG_FIXTURE_H_

#include <algorithm>
#include <cstddef>
#include <memory>

#include "core/containers/backlog.h"
#include "tests/unit/support/task_arena.h"

namespace takeaway {

struct BacklogFixture : TaskArena {
  BacklogFixture(const TaskFormat& format, size_t requested_pop_count)
      : TaskArena(format.size),
        max_pop_count(std::clamp<size_t>(kMaxBatchBytes / format.size, 1,
                                         requested_pop_count)),
        backlog(
            Backlog::Create(format, max_pop_count, 2 * max_pop_count, cache)) {}
  ~BacklogFixture() { TakeAll(); }

  TaskBytes Pop(size_t max_count) {
    TaskBytes tasks(max_count * task_size(), '\0');
    tasks.resize(backlog->Pop(tasks.data(), tasks.size()));
    return tasks;
  }
  TaskBytes PopPastCutoff() {
    TaskBytes tasks(max_pop_count * task_size(), '\0');
    tasks.resize(backlog->PopPastCutoff(tasks.data(), tasks.size()));
    return tasks;
  }
  TaskBytes PopAll() {
    TaskBytes tasks;
    for (TaskBytes batch; !(batch = Pop(max_pop_count)).empty();)
      tasks += batch;
    return tasks;
  }
  // Empties the backlog without sorting it.
  TaskBytes TakeAll() {
    const TaskBytes unsorted = ConsumeList(backlog->TakeUnsorted());
    return unsorted + PopAll();
  }

  const size_t max_pop_count;
  const std::unique_ptr<Backlog> backlog;
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_BACKLOG_FIXTURE_H_
