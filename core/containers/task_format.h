// The size of a queue's tasks, and the order in which they run.
#ifndef TAKEAWAY_CORE_CONTAINERS_TASK_FORMAT_H_
#define TAKEAWAY_CORE_CONTAINERS_TASK_FORMAT_H_

#include <cstddef>
#include <cstdint>

#include "core/containers/priority.h"

namespace takeaway {

enum class Ordering : uint8_t { kLifo, kFifo, kKey, kComparator };

struct TaskFormat {
  bool has_priorities() const { return ordering >= Ordering::kKey; }

  size_t size = 0;
  Ordering ordering = Ordering::kLifo;
  Key key;                // for kKey
  Comparator comparator;  // for kComparator
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_TASK_FORMAT_H_
