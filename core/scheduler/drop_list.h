// Tasks that will never run, on their way to the `drop` callback.
#ifndef TAKEAWAY_CORE_SCHEDULER_DROP_LIST_H_
#define TAKEAWAY_CORE_SCHEDULER_DROP_LIST_H_

#include <span>

#include "core/containers/task_list.h"

namespace takeaway {

struct DropList {
  bool empty() const { return list.empty() && copied.empty(); }

  // Provided by the caller, for tasks that are in no chunk: adding those to
  // `list` could need memory. Its size is a multiple of the task size.
  const std::span<char> buffer;
  TaskSpan copied;  // the part of `buffer` that is in use
  TaskList list;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_DROP_LIST_H_
