#include "core/containers/task_list.h"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "core/containers/task_size.h"

namespace takeaway {
namespace {

void ReverseTasks(char* first, char* end, size_t task_size) {
  DispatchOnSize(task_size, [&](auto size) {
    // Swapping blocks from the two ends lets the copies be vectorised.
    char buffer[2 * kMaxTaskSize];
    for (size_t remaining_count =
             static_cast<size_t>(end - first) / size.bytes();
         remaining_count > 1;) {
      const size_t count =
          std::min(remaining_count / 2, sizeof(buffer) / size.bytes());
      const size_t bytes = count * size.bytes();
      end -= bytes;
      CopyReversed(size, buffer, first, count);
      CopyReversed(size, first, end, count);
      std::memcpy(end, buffer, bytes);
      first += bytes;
      remaining_count -= 2 * count;
    }
  });
}

}  // namespace

// Updates `tail_->end`, which is necessary before another chunk becomes
// `tail_`.
void TaskList::StoreTailEnd() {
  tail_->end = static_cast<uint32_t>(write_ - tail_->data());
}

// Makes `tail` the last chunk of a list of `list_bytes`. `tail->end` must be up
// to date. A null `tail` makes the list empty.
void TaskList::SetTail(Chunk* tail, size_t list_bytes, size_t payload_bytes) {
  tail_ = tail;
  if (tail == nullptr) {
    head_ = nullptr;
    write_ = write_end_ = nullptr;
  } else {
    tail->next = nullptr;
    write_ = tail->data() + tail->end;
    write_end_ = tail->data() + payload_bytes;
  }
  size_bias_ = list_bytes - reinterpret_cast<uintptr_t>(write_);
}

bool TaskList::AddChunk(ChunkCache& cache) {
  if (!cache.Reserve(1)) return false;
  Chunk* chunk = cache.Allocate();
  chunk->previous = tail_;
  chunk->begin = chunk->end = 0;
  if (empty()) {
    head_ = chunk;
  } else {
    StoreTailEnd();
    tail_->next = chunk;
  }
  SetTail(chunk, bytes(), cache.payload_bytes());
  return true;
}

void TaskList::RemoveHead(ChunkCache& cache) {
  Chunk* chunk = head_;
  if (chunk == tail_) {
    SetTail(nullptr, 0, 0);
  } else {
    size_bias_ -= chunk->end - chunk->begin;
    head_ = chunk->next;
    head_->previous = nullptr;
    PrefetchChunk(head_->next);
  }
  cache.Deallocate(chunk);
}

void TaskList::RemoveTail(ChunkCache& cache) {
  Chunk* chunk = tail_;
  SetTail(chunk->previous, bytes() - GetTasks(chunk).size(),
          cache.payload_bytes());
  cache.Deallocate(chunk);
}

bool TaskList::PushBack(TaskSpan tasks, ChunkCache& cache) {
  assert(tasks.size() % cache.task_size() == 0);
  if (!cache.ReserveFor(tasks.size(), spare_bytes())) return false;
  while (!tasks.empty()) {
    EnsureSpareBytes(cache);
    const size_t part_bytes = std::min(tasks.size(), spare_bytes());
    std::memcpy(Extend(part_bytes), tasks.data(), part_bytes);
    tasks = tasks.subspan(part_bytes);
  }
  return true;
}

bool TaskList::PushFront(TaskSpan tasks, ChunkCache& cache) {
  assert(tasks.size() % cache.task_size() == 0);
  if (!cache.ReserveFor(tasks.size(), empty() ? 0 : head_->begin)) {
    return false;
  }
  while (!tasks.empty()) {
    if (empty() || head_->begin == 0) {
      Chunk* chunk = cache.Allocate();
      chunk->previous = nullptr;
      chunk->next = head_;
      chunk->begin = chunk->end = static_cast<uint32_t>(cache.payload_bytes());
      if (empty()) {
        SetTail(chunk, 0, cache.payload_bytes());
      } else {
        head_->previous = chunk;
      }
      head_ = chunk;
    }
    const size_t part_bytes = std::min<size_t>(tasks.size(), head_->begin);
    head_->begin -= static_cast<uint32_t>(part_bytes);
    size_bias_ += part_bytes;
    std::memcpy(head_->data() + head_->begin, GetEnd(tasks) - part_bytes,
                part_bytes);
    tasks = tasks.first(tasks.size() - part_bytes);
  }
  return true;
}

size_t TaskList::PopFront(char* out, size_t max_bytes, ChunkCache& cache) {
  size_t copied_bytes = 0;
  while (copied_bytes < max_bytes && !empty()) {
    const TaskSpan tasks = TakeFront(front_span(), max_bytes - copied_bytes);
    std::memcpy(out + copied_bytes, tasks.data(), tasks.size());
    SkipFront(tasks.size(), cache);
    copied_bytes += tasks.size();
  }
  return copied_bytes;
}

void TaskList::PopBack(char* out, ChunkCache& cache) {
  assert(!empty());
  write_ -= cache.task_size();
  std::memcpy(out, write_, cache.task_size());
  if (GetTasks(tail_).empty()) RemoveTail(cache);
}

void TaskList::RemoveIf(TaskPredicate predicate, ChunkCache& cache) {
  const size_t task_size = cache.task_size();
  TaskList unvisited = std::move(*this);
  while (!unvisited.empty()) {
    TaskList chunk_list = unvisited.SplitChunks(1);
    const TaskSpan tasks = chunk_list.front_span();
    char* const begin = chunk_list.head_->data() + chunk_list.head_->begin;
    chunk_list.write_ = begin;
    for (size_t offset = 0; offset < tasks.size(); offset += task_size) {
      if (predicate(begin + offset)) continue;
      std::memmove(chunk_list.Extend(task_size), begin + offset, task_size);
    }
    if (chunk_list.bytes() == 0) chunk_list.RemoveHead(cache);
    // Append coalesces adjacent chunks whose tasks fit in one.
    Append(std::move(chunk_list), cache);
  }
}

void TaskList::Append(TaskList&& other, ChunkCache& cache) {
  if (other.empty()) return;
  if (empty()) {
    Swap(other);
    return;
  }
  const TaskSpan tail_tasks = GetTasks(tail_);
  const TaskSpan other_tasks = other.front_span();
  if (tail_tasks.size() + other_tasks.size() <= cache.payload_bytes()) {
    if (other_tasks.size() > spare_bytes()) {
      std::memmove(tail_->data(), tail_tasks.data(), tail_tasks.size());
      tail_->begin = 0;
      tail_->end = static_cast<uint32_t>(tail_tasks.size());
      SetTail(tail_, bytes(), cache.payload_bytes());
    }
    std::memcpy(Extend(other_tasks.size()), other_tasks.data(),
                other_tasks.size());
    other.RemoveHead(cache);
    if (other.empty()) return;
  }
  StoreTailEnd();
  other.StoreTailEnd();
  tail_->next = other.head_;
  other.head_->previous = tail_;
  SetTail(other.tail_, bytes() + other.bytes(), cache.payload_bytes());
  other.SetTail(nullptr, 0, 0);
}

void TaskList::Prepend(TaskList&& other, ChunkCache& cache) {
  if (other.empty()) return;
  // Copying `other` into the unused start of `head_` avoids the copy of `head_`
  // that Append would make for each of a series of short lists.
  if (!empty() && other.bytes() <= head_->begin) {
    head_->begin -= static_cast<uint32_t>(other.bytes());
    size_bias_ +=
        other.PopFront(head_->data() + head_->begin, other.bytes(), cache);
    return;
  }
  Swap(other);
  Append(std::move(other), cache);
}

// Keeps the chunks through `last`, which hold `kept_bytes`, and returns the
// others. A null `last` keeps none.
TaskList TaskList::SplitAfter(Chunk* last, size_t kept_bytes,
                              size_t payload_bytes) {
  TaskList suffix;
  if (last == tail_) return suffix;
  Swap(suffix);
  if (last == nullptr) return suffix;
  head_ = std::exchange(suffix.head_, last->next);
  suffix.head_->previous = nullptr;
  suffix.size_bias_ -= kept_bytes;
  SetTail(last, kept_bytes, payload_bytes);
  return suffix;
}

TaskList TaskList::SplitChunks(size_t max_chunk_count) {
  if (empty()) return {};
  Chunk* last = nullptr;
  size_t bytes = 0;
  for (Chunk* next = head_; next != nullptr && max_chunk_count > 0;
       --max_chunk_count) {
    bytes += GetTasks(next).size();
    last = std::exchange(next, next->next);
  }
  TaskList front =
      SplitAfter(last, bytes, static_cast<size_t>(write_end_ - tail_->data()));
  Swap(front);
  return front;
}

TaskList TaskList::SplitFront(size_t max_bytes, ChunkCache& cache) {
  TaskList front;
  while (!empty() && front.bytes() < max_bytes) {
    const TaskSpan tasks = TakeFront(front_span(), max_bytes - front.bytes());
    if (tasks.size() == front_span().size()) {
      front.Append(SplitChunks(1), cache);
    } else if (front.PushBack(tasks, cache)) {
      SkipFront(tasks.size(), cache);
    } else {
      break;
    }
  }
  return front;
}

TaskList TaskList::SplitBack(size_t max_bytes, ChunkCache& cache) {
  Chunk* last = tail_;
  size_t back_bytes = 0;
  while (last != nullptr && back_bytes + GetTasks(last).size() <= max_bytes) {
    back_bytes += GetTasks(last).size();
    last = last->previous;
  }
  TaskList back = SplitAfter(last, bytes() - back_bytes, cache.payload_bytes());
  const size_t part_bytes = max_bytes - back_bytes;
  if (!empty() && back.PushFront({write_ - part_bytes, part_bytes}, cache))
    write_ -= part_bytes;
  return back;
}

void TaskList::Overwrite(const char* tasks) {
  for (Chunk* chunk = head_; chunk != nullptr; chunk = chunk->next) {
    const size_t part_bytes = GetTasks(chunk).size();
    std::memcpy(chunk->data() + chunk->begin, tasks, part_bytes);
    tasks += part_bytes;
  }
}

void TaskList::Reverse(ChunkCache& cache) {
  if (bytes() <= cache.task_size()) return;
  StoreTailEnd();
  for (Chunk* chunk = head_; chunk != nullptr; chunk = chunk->previous) {
    ReverseTasks(chunk->data() + chunk->begin, chunk->data() + chunk->end,
                 cache.task_size());
    std::swap(chunk->next, chunk->previous);
  }
  SetTail(std::exchange(head_, tail_), bytes(), cache.payload_bytes());
}

void TaskList::Clear(ChunkCache& cache) {
  while (!empty()) RemoveHead(cache);
}

}  // namespace takeaway
