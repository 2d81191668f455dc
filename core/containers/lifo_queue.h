// The backlog for Ordering::kLifo: a stack that the owner pops from the top and
// thieves split from the bottom.
//
// The stack is two lists. `local_` holds the worker's own pushes, and lies on
// top of `roots_`, which holds injected and stolen tasks. A depth-first
// computation could keep `local_` from ever emptying, so one root at a time can
// be promoted to the front of the next Pop.
#ifndef TAKEAWAY_CORE_CONTAINERS_LIFO_QUEUE_H_
#define TAKEAWAY_CORE_CONTAINERS_LIFO_QUEUE_H_

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/containers/backlog.h"

namespace takeaway {

class LifoQueue final : public Backlog {
 public:
  explicit LifoQueue(ChunkCache& cache) : cache_(cache) {}

  size_t bytes() const override { return local_.bytes() + roots_.bytes(); }

  void AddLocal(TaskList tasks) override {
    tasks.Reverse(cache_);
    local_.Prepend(std::move(tasks), cache_);
  }

  void AddInjected(TaskList tasks) override {
    tasks.Reverse(cache_);
    AddStolen(std::move(tasks));
  }

  void AddStolen(TaskList tasks) override {
    if (promotion_ == Promotion::kNone && !tasks.empty()) {
      promotion_ = Promotion::kNewestRoot;
    }
    roots_.Prepend(std::move(tasks), cache_);
  }

  void PromoteOldestRoot() override {
    if (!local_.empty()) promotion_ = Promotion::kOldestRoot;
  }

  size_t Pop(char* out, size_t max_bytes) override {
    const size_t task_size = cache_.task_size();
    const Promotion promotion = std::exchange(promotion_, Promotion::kNone);
    popped_root_bytes_ = 0;
    if (local_.empty()) {
      const size_t bytes = roots_.PopFront(out, max_bytes, cache_);
      // The first task runs at once, so it is never restored.
      popped_root_bytes_ = bytes - std::min(bytes, task_size);
      return bytes;
    }
    if (promotion == Promotion::kNone || roots_.empty()) {
      return local_.PopFront(out, max_bytes, cache_);
    }
    assert(max_bytes >= task_size);
    if (promotion == Promotion::kNewestRoot) {
      roots_.PopFront(out, task_size, cache_);
    } else {
      roots_.PopBack(out, cache_);
    }
    return task_size +
           local_.PopFront(out + task_size, max_bytes - task_size, cache_);
  }

  // The roots that were popped and have not run are at the end of `tasks`.
  // `popped_root_bytes_` is an upper bound on them, so some local pushes may be
  // restored as roots, which only makes them eligible for promotion.
  bool Restore(TaskSpan tasks) override {
    // Each of the two lists may need one partly filled chunk.
    if (!cache_.Reserve(tasks.size() / cache_.payload_bytes() + 2)) {
      return false;
    }
    const size_t root_bytes =
        std::min(std::exchange(popped_root_bytes_, 0), tasks.size());
    roots_.PushFront(tasks.last(root_bytes), cache_);
    local_.PushFront(tasks.first(tasks.size() - root_bytes), cache_);
    return true;
  }

  // Thieves get the oldest tasks, which have the largest subtrees.
  StealBatch SplitStealBatch(size_t max_bytes) override {
    const bool has_roots = !roots_.empty();
    return {.tasks = (has_roots ? roots_ : local_).SplitBack(max_bytes, cache_),
            .is_fifo_fair = has_roots};
  }

  void RestoreStealBatch(StealBatch batch) override {
    TaskList& origin = batch.is_fifo_fair ? roots_ : local_;
    origin.Append(std::move(batch.tasks), cache_);
  }

  TaskList TakeUnsorted() override {
    local_.Append(std::move(roots_), cache_);
    return std::move(local_);
  }

 private:
  // Which root the next Pop returns ahead of `local_`.
  enum class Promotion : uint8_t { kNone, kNewestRoot, kOldestRoot };

  ChunkCache& cache_;
  // Both lists are newest first.
  TaskList local_;
  TaskList roots_;
  size_t popped_root_bytes_ = 0;
  Promotion promotion_ = Promotion::kNone;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_LIFO_QUEUE_H_
