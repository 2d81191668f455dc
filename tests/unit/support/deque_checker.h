// Without injected or stolen tasks, FifoQueue and LifoQueue are both deques
// that are popped from the front.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_DEQUE_CHECKER_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_DEQUE_CHECKER_H_

#include <gtest/gtest.h>

#include <cstddef>
#include <utility>

#include "tests/unit/support/backlog_fixture.h"
#include "tests/unit/support/random.h"

namespace takeaway {

// Applies random operations to a backlog and to a reference model.
inline void CheckAgainstDeque(Ordering ordering, size_t task_size) {
  SCOPED_TRACE(testing::Message() << "task_size " << task_size);
  const bool is_lifo = ordering == Ordering::kLifo;
  Random random(task_size);
  BacklogFixture fixture({task_size, ordering}, random.NextCount(1000));
  Backlog& backlog = *fixture.backlog;
  TaskBytes model;
  for (int step = 0; step < 100; ++step) {
    const TaskBytes pushed =
        random.NextBytes(task_size * random.NextCount(fixture.max_pop_count));
    backlog.AddLocal(fixture.MakeList(pushed));
    if (is_lifo) {
      model.insert(0, ReverseTaskOrder(pushed, task_size));
    } else {
      model += pushed;
    }

    const size_t count = random.NextCount(fixture.max_pop_count);
    const size_t bytes = count * task_size;
    if (random.IsOneIn(2)) {
      TaskBytes popped = fixture.Pop(count);
      ASSERT_EQ(popped, model.substr(0, bytes));
      const size_t run_bytes =
          random.NextInRange(1, popped.size() / task_size) * task_size;
      ASSERT_TRUE(backlog.Restore(popped.erase(0, run_bytes)));
      model.erase(0, run_bytes);
    } else {
      StealBatch batch = backlog.SplitStealBatch(bytes);
      TaskBytes remainder = model;
      EXPECT_EQ(ReadTasks(batch.tasks), is_lifo
                                            ? RemoveSuffix(remainder, bytes)
                                            : RemovePrefix(remainder, bytes));
      if (random.IsOneIn(2)) {
        backlog.RestoreStealBatch(std::move(batch));
      } else {
        batch.tasks.Clear(fixture.cache);
        model = remainder;
      }
    }
    ASSERT_EQ(backlog.bytes(), model.size());
  }
  EXPECT_EQ(fixture.TakeAll(), model);
}

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_DEQUE_CHECKER_H_
