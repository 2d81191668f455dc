#include "core/containers/backlog.h"

#include "core/containers/fifo_queue.h"
#include "core/containers/ladder_queue.h"
#include "core/containers/lifo_queue.h"
#include "core/containers/merge_queue.h"
#include "core/containers/priority_queue.h"

namespace takeaway {

static_assert(kMaxSortCount <= KeyKernels::kMaxSortCount);

std::unique_ptr<Backlog> Backlog::Create(const TaskFormat& format,
                                         size_t max_pop_count,
                                         size_t max_restore_count,
                                         ChunkCache& cache) {
  switch (format.ordering) {
    case Ordering::kLifo:
      return std::make_unique<LifoQueue>(cache);
    case Ordering::kFifo:
      return std::make_unique<FifoQueue>(cache);
    case Ordering::kKey:
      return std::make_unique<PriorityQueue<LadderQueue>>(
          format.key, max_pop_count, max_restore_count, cache);
    case Ordering::kComparator:
      return std::make_unique<PriorityQueue<MergeQueue>>(
          format.comparator, max_pop_count, max_restore_count, cache);
  }
  std::unreachable();
}

}  // namespace takeaway
