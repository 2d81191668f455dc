// The backlog for Ordering::kFifo. The owner and thieves both take the oldest
// tasks, and stolen tasks run before the thief's own.
#ifndef TAKEAWAY_CORE_CONTAINERS_FIFO_QUEUE_H_
#define TAKEAWAY_CORE_CONTAINERS_FIFO_QUEUE_H_

#include <cstddef>
#include <utility>

#include "core/containers/backlog.h"

namespace takeaway {

class FifoQueue final : public Backlog {
 public:
  explicit FifoQueue(ChunkCache& cache) : cache_(cache) {}

  size_t bytes() const override { return tasks_.bytes(); }

  void AddLocal(TaskList tasks) override {
    tasks_.Append(std::move(tasks), cache_);
  }
  void AddStolen(TaskList tasks) override {
    tasks_.Prepend(std::move(tasks), cache_);
  }

  size_t Pop(char* out, size_t max_bytes) override {
    return tasks_.PopFront(out, max_bytes, cache_);
  }
  bool Restore(TaskSpan tasks) override {
    return tasks_.PushFront(tasks, cache_);
  }

  StealBatch SplitStealBatch(size_t max_bytes) override {
    return {tasks_.SplitFront(max_bytes, cache_)};
  }
  TaskList TakeUnsorted() override { return std::move(tasks_); }

 private:
  ChunkCache& cache_;
  TaskList tasks_;  // Oldest first.
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_FIFO_QUEUE_H_
