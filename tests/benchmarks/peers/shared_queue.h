// Workers around any concurrent queue that has push and try_pop.
#ifndef TESTS_BENCHMARKS_PEERS_SHARED_QUEUE_H_
#define TESTS_BENCHMARKS_PEERS_SHARED_QUEUE_H_

#include <atomic>
#include <cstdint>
#include <thread>

#include "tests/benchmarks/workloads/hold.h"

namespace bench::peers {

// Works until every worker finds the queue empty. `busy` starts at the number
// of workers, and changes only when one finds it empty: ending costs nothing
// per task.
void WorkUntilEmpty(auto& queue, auto& body, std::atomic<uint32_t>& busy) {
  while (true) {
    for (KeyedTask task; queue.try_pop(task);) {
      body.Run(task, [&](KeyedTask child) { queue.push(child); });
    }
    if (--busy == 0) return;
    std::this_thread::yield();
    if (busy == 0) return;
    ++busy;
  }
}

}  // namespace bench::peers

#endif  // TESTS_BENCHMARKS_PEERS_SHARED_QUEUE_H_
