// Creating and seeding a queue.
#ifndef TESTS_BENCHMARKS_LIBRARY_QUEUE_H_
#define TESTS_BENCHMARKS_LIBRARY_QUEUE_H_

#include <takeaway.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

#include "support/check.h"
#include "tests/benchmarks/harness/protocol.h"
#include "tests/benchmarks/workloads/hold.h"

namespace bench::library {

using Queue = std::unique_ptr<tq_queue_t, decltype(&tq_queue_destroy)>;

inline Queue MakeQueue(const tq_config_t& config) {
  return {CreateQueue(&config), tq_queue_destroy};
}

// Everything else stays at its default.
inline tq_config_t MakeConfig(const Request& request, size_t task_size) {
  return {.struct_size = sizeof(tq_config_t),
          .task_size = task_size,
          .workers = request.GetNumber("workers")};
}

inline int CompareKeys(const void* a, const void* b, void* /*user*/) {
  const uint32_t first = static_cast<const KeyedTask*>(a)->key;
  const uint32_t second = static_cast<const KeyedTask*>(b)->key;
  return static_cast<int>(first > second) - static_cast<int>(first < second);
}

// Orders KeyedTasks by their key, or with compare=1 through the comparator.
inline tq_config_t MakeKeyedConfig(const Request& request) {
  tq_config_t config = MakeConfig(request, sizeof(KeyedTask));
  config.flags = TQ_LOWEST_FIRST;
  if (request.GetFlag("compare")) {
    config.compare = CompareKeys;
  } else {
    config.key_type = TQ_KEY_U32;
    config.key_offset = offsetof(KeyedTask, key);
  }
  return config;
}

// Submits make(0) to make(count - 1), many to a call.
void SubmitEach(tq_queue_t* queue, uint32_t count, auto make) {
  std::array<decltype(make(0)), 1024> tasks;
  for (uint32_t first = 0; first < count; first += tasks.size()) {
    const uint32_t size = std::min<uint32_t>(tasks.size(), count - first);
    for (uint32_t i = 0; i < size; ++i) tasks[i] = make(first + i);
    CHECK_OK(tq_queue_submit(queue, tasks.data(), size, TQ_FOREVER));
  }
}

inline void SubmitOne(tq_queue_t* queue, const auto& task) {
  CHECK_OK(tq_queue_submit(queue, &task, 1, TQ_FOREVER));
}

}  // namespace bench::library

#endif  // TESTS_BENCHMARKS_LIBRARY_QUEUE_H_
