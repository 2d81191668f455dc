// tree: a task of depth d > 0 pushes two of depth d - 1.
#ifndef TESTS_BENCHMARKS_WORKLOADS_TREE_H_
#define TESTS_BENCHMARKS_WORKLOADS_TREE_H_

#include <cstdint>
#include <vector>

#include "tests/benchmarks/workloads/body.h"

namespace bench {

struct alignas(kBodyAlignment) TreeBody {
  struct Task {
    uint64_t depth;
  };
  static constexpr size_t kMaxChildren = 2;

  void Run(Task task, auto push) {
    ++tasks;
    if (task.depth == 0) return;
    push(Task{task.depth - 1});
    push(Task{task.depth - 1});
  }

  uint64_t tasks = 0;
};

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_TREE_H_
