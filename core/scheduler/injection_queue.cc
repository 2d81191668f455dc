#include "core/scheduler/injection_queue.h"

#include <algorithm>
#include <utility>

namespace takeaway {
namespace {

constexpr size_t kChunksPerSlice = Tune<size_t>(16, {.stress = 1, .model = 1});

}  // namespace

InjectionQueue::InjectionQueue(InjectionRule rule, ChunkPool& pool,
                               TerminationDetector& termination,
                               WorkSource* work_source)
    : rule_(rule),
      overflow_bytes_(rule == InjectionRule::kSliced
                          ? 4 * kChunksPerSlice * pool.payload_bytes()
                          : SIZE_MAX),
      termination_(termination),
      work_source_(work_source),
      shared_queue_(pool, /*may_use_tail=*/false) {}

Status InjectionQueue::Push(ProducerQueue& queue, TaskSpan tasks,
                            absl::FunctionRef<void()> on_listing) {
  MutexLock lock(queue.mutex());
  if (!queue.Reserve(tasks)) return Status::kNoMemory;
  const bool was_listed = queue.is_listed();
  if (!was_listed) queue.token() = termination_.TryAcquire();
  if (!queue.is_listed()) {
    queue.CancelReservation();
    return Status::kClosed;
  }
  queue.Push(tasks);
  if (!was_listed) {
    List(queue);
    on_listing();
  }
  return Status::kOk;
}

void InjectionQueue::PushOverflow(TaskList tasks) {
  MutexLock lock(shared_queue_.mutex());
  shared_queue_.PushList(std::move(tasks));
  if (shared_queue_.is_listed()) return;
  shared_queue_.token() = termination_.TryAcquire();
  List(shared_queue_);
}

void InjectionQueue::List(ProducerQueue& queue) {
  MutexLock lock(mutex_);
  listed_.PushBack(&queue);
  PublishFront();
}

// The caller holds a token.
void InjectionQueue::Unlist(ProducerQueue& queue) {
  MutexLock lock(mutex_);
  listed_.Remove(&queue);
  PublishFront();
  termination_.ReleaseNested(std::move(queue.token()));
}

void InjectionQueue::PublishFront() {
  listed_count_.Store(listed_.size(), kRelaxed);
  front_.Store(listed_.front(), kRelease);
}

ProducerQueue::TakeResult InjectionQueue::TakeFrom(ProducerQueue& queue,
                                                   TimePoint now) {
  MutexLock queue_lock(queue.mutex());
  if (!queue.is_listed()) return {};
  ProducerQueue::TakeResult result =
      queue.Take(rule_ == InjectionRule::kSliced ? kChunksPerSlice : SIZE_MAX,
                 /*may_stream=*/rule_ != InjectionRule::kExact);
  if (!result.is_streaming && result.remaining_bytes == 0) {
    Unlist(queue);
    return result;
  }
  if (result.remaining_bytes == 0)
    ready_time_.Store(now + kStreamDelay, kRelaxed);
  MutexLock lock(mutex_);
  listed_.Remove(&queue);
  listed_.PushBack(&queue);
  PublishFront();
  return result;
}

// The first pass over the queues measures what remains in them. Later passes
// stop after that many bytes, so that no producer can keep a worker here.
void InjectionQueue::Drain(
    TimePoint now,
    absl::FunctionRef<void(TaskList tasks, bool has_more)> receive) {
  ProducerQueue* queue = front_.Load(kAcquire);
  size_t unvisited_count = std::max<size_t>(1, listed_count_.Load(kRelaxed));
  size_t due_bytes = 0;
  for (; queue != nullptr && unvisited_count + due_bytes > 0;
       queue = front_.Load(kAcquire)) {
    auto [tasks, remaining_bytes, is_streaming] = TakeFrom(*queue, now);
    if (unvisited_count > 0) {
      --unvisited_count;
      due_bytes += remaining_bytes;
    } else {
      due_bytes -=
          std::min(due_bytes, tasks.empty() ? due_bytes : tasks.bytes());
    }
    if (!tasks.empty()) receive(std::move(tasks), remaining_bytes != 0);
  }
}

// It stops at a queue with tasks: the worker that drains that one visits the
// rest.
Wakeup InjectionQueue::UnlistEmptyQueues() {
  if (!HasListedQueue()) return Wakeup::kNone;
  WorkToken token = termination_.TryAcquire();
  if (!token) return Wakeup::kNone;
  while (ProducerQueue* queue = front_.Load(kAcquire)) {
    MutexLock lock(queue->mutex());
    if (!queue->TryEndStream()) break;
    if (queue->is_listed()) Unlist(*queue);
  }
  return termination_.Release(std::move(token));
}

}  // namespace takeaway
