#include "core/scheduler/task_grouper.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/unit/support/random.h"
#include "tests/unit/support/task_bytes.h"
#include "tests/unit/support/task_generator.h"

namespace takeaway {
namespace {

TEST(TaskGrouper, JoinsEachGroupAtItsFirstTaskAndKeepsItsOrder) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const size_t size = ChooseTaskSize(4, random);
    const size_t group_offset = random.NextInRange(0, size - 4);
    const size_t count = random.NextCount(kMaxBatchBytes / size);
    const std::string ids = random.NextBytes(4 * random.NextCount(count));
    TaskBytes tasks = random.NextBytes(count * size);
    std::vector<std::string> seen_ids;
    std::vector<TaskBytes> groups;
    for (size_t offset = 0; offset < tasks.size(); offset += size) {
      const std::string id =
          ids.substr(random.NextBits() % ids.size() / 4 * 4, 4);
      tasks.replace(offset + group_offset, 4, id);
      const size_t index = std::ranges::find(seen_ids, id) - seen_ids.begin();
      if (index == seen_ids.size()) seen_ids.push_back(id);
      groups.resize(seen_ids.size());
      groups[index].append(tasks, offset, size);
    }

    TaskGrouper grouper(size, group_offset, count);
    TaskBytes out(tasks.size(), '\0');
    grouper.Regroup(tasks, out.data());
    for (const TaskBytes& group : groups) {
      ASSERT_EQ(RemovePrefix(out, grouper.GetFirstGroupBytes(out)), group)
          << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace takeaway
