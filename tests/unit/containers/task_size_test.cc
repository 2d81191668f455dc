#include "core/containers/task_size.h"

#include <gtest/gtest.h>

#include "tests/unit/support/random.h"
#include "tests/unit/support/task_bytes.h"

namespace takeaway {
namespace {

TEST(TaskSize, CopyWritesExactlyOneTask) {
  for (size_t task_size = 1; task_size <= kMaxTaskSize; ++task_size) {
    const TaskBytes task = Random(task_size).NextBytes(task_size);
    TaskBytes output(task_size + 2, '#');
    DispatchOnSize(task_size,
                   [&](auto size) { size.Copy(&output[1], task.data()); });
    ASSERT_EQ(output, "#" + task + "#");
  }
}

TEST(TaskSize, CopyReversedReversesTheTasksButNotTheirBytes) {
  constexpr size_t kTaskCount = 7;
  for (size_t task_size = 1; task_size <= kMaxTaskSize; ++task_size) {
    const TaskBytes tasks = Random(task_size).NextBytes(kTaskCount * task_size);
    TaskBytes output(tasks.size(), '\0');
    DispatchOnSize(task_size, [&](auto size) {
      CopyReversed(size, output.data(), tasks.data(), kTaskCount);
    });
    ASSERT_EQ(output, ReverseTaskOrder(tasks, task_size));
  }
}

}  // namespace
}  // namespace takeaway
