#include "core/scheduler/local_queue.h"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <utility>

namespace takeaway {

LocalQueue::LocalQueue(const OrderingPolicy& ordering, ChunkPool& pool)
    : format_(ordering.format()),
      push_rule_(ordering.push_rule()),
      is_only_worker_(ordering.worker_count() == 1),
      max_batch_count_(ordering.max_batch_count()),
      headroom_bytes_((max_batch_count_ + kOpenBatchCount) * format_.size),
      buffer_(headroom_bytes_ + max_batch_count_ * format_.size),
      cache_(pool),
      backlog_(Backlog::Create(format_, max_batch_count_,
                               2 * max_batch_count_ + kOpenBatchCount,
                               cache_)) {
  batch_.Reset(buffer_.data(), batch_origin(), 0);
  if (const std::optional<size_t>& offset = ordering.group_offset()) {
    grouper_.emplace(format_.size, *offset, max_batch_count_);
  }
}

size_t LocalQueue::PopSpan(char* out, size_t max_count) {
  race_check_.RecordAccess();
  assert(has_batch());
  const size_t max_bytes = max_count * format_.size;
  TaskSpan span = TakeFront(batch_.tasks(), max_bytes);
  if (grouper_) span = span.first(grouper_->GetFirstGroupBytes(span));
  std::memcpy(out, batch_.PopFront(span.size()), span.size());
  // The common case needs no division.
  return span.size() == max_bytes ? max_count : span.size() / format_.size;
}

RankRange LocalQueue::GetSecondHalfRanks() const {
  const TaskSpan tasks = batch_.tasks();
  return {format_.key.GetRank(
              &tasks[tasks.size() / format_.size / 2 * format_.size]),
          format_.key.GetRank(GetEnd(tasks) - format_.size)};
}

// With priorities, sends every later push to the push buffer.
void LocalQueue::CloseBatch() {
  rank_bound_ = 0;
  comparison_budget_ = 0;
  is_batch_open_ = false;
}

// Moves the batch to the backlog. Returns false, leaving it, if memory is
// exhausted.
bool LocalQueue::SpillBatch() {
  CloseBatch();
  if (batch_.empty()) return true;
  // Grouping has undone the sorted order that Restore needs.
  const bool is_spilled = grouper_ && format_.has_priorities()
                              ? push_buffer_.PushFront(batch_.tasks(), cache_)
                              : backlog_->Restore(batch_.tasks());
  if (is_spilled) batch_.Clear();
  return is_spilled;
}

bool LocalQueue::SpillAndPushFront(const char* tasks, size_t count) {
  if (!SpillBatch()) return false;
  const size_t bytes = count * format_.size;
  if (bytes <= batch_.spare_bytes()) {
    DispatchOnSize(format_.size, [&](auto size) {
      CopyReversed(size, batch_.ExtendFront(bytes), tasks, count);
    });
    return true;
  }
  TaskList list;
  if (!list.PushBack({tasks, bytes}, cache_)) return false;
  backlog_->AddLocal(std::move(list));
  return true;
}

void LocalQueue::FlushToBacklog(bool regroup) {
  race_check_.RecordAccess();
  if (!grouper_ || regroup) SpillBatch();
  FlushPushes();
}

void LocalQueue::FlushPushes() {
  if (!push_buffer_.empty()) backlog_->AddLocal(std::move(push_buffer_));
}

TaskList LocalQueue::TakeOverflow(size_t max_bytes) {
  if (push_buffer_.bytes() <= max_bytes) return {};
  counted_tasks_ -= CountTasksIn(push_buffer_);
  return std::move(push_buffer_);
}

void LocalQueue::FillBatch(size_t min_count, size_t max_count) {
  race_check_.RecordAccess();
  assert(min_count <= max_count && max_count <= max_batch_count_);
  if (!batch_.empty()) return;
  char* const origin = batch_origin();
  const size_t bytes = backlog_->PopBetween(origin, min_count * format_.size,
                                            max_count * format_.size);
  if (grouper_ && bytes != 0) {
    grouper_->Regroup({origin, bytes}, buffer_.data());
    batch_.Reset(buffer_.data(), buffer_.data(), bytes);
  } else if (push_rule_ == PushRule::kFront) {
    batch_.Reset(buffer_.data(), origin, bytes);
  } else {
    // An insertion moves part of the batch, so it may only about double.
    batch_.Reset(origin - bytes - kOpenBatchCount * format_.size, origin,
                 bytes);
  }
  if (push_rule_ < PushRule::kByKey || bytes == 0) return;

  // Among several workers, some pushes wait for the end of a large batch. That
  // adds less rank error than the other workers' batches do. A depth-first
  // search is not delayed: its pushes precede most of the batch, and come from
  // the batch's first tasks.
  const bool is_large =
      !is_only_worker_ && bytes >= kLargeBatchCount * format_.size;
  if (push_rule_ == PushRule::kByKey) {
    const RankRange ranks = GetSecondHalfRanks();
    rank_bound_ = is_large ? ranks.low : ranks.high;
  } else {
    comparison_budget_ = is_large ? kLargeBatchCount : SIZE_MAX;
  }
}

void LocalQueue::OpenBatchIfBacklogIsEmpty() {
  if (push_rule_ < PushRule::kByKey || batch_.empty() ||
      batch_.tasks().size() > kOpenBatchCount * format_.size ||
      backlog_->bytes() != 0) {
    return;
  }
  is_batch_open_ = true;
  comparison_budget_ = SIZE_MAX;
  rank_bound_ = cutoff_.value_or(kWorstRank);
}

void LocalQueue::AddInjected(TaskList tasks) {
  counted_tasks_ += CountTasksIn(tasks);
  backlog_->AddInjected(std::move(tasks));
}

void LocalQueue::AddStolen(TaskList tasks) {
  counted_tasks_ += CountTasksIn(tasks);
  backlog_->AddStolen(std::move(tasks));
}

StealBatch LocalQueue::SplitStealBatch(size_t max_count) {
  StealBatch batch = backlog_->SplitStealBatch(
      std::min(max_count, max_batch_count_) * format_.size);
  counted_tasks_ -= CountTasksIn(batch.tasks);
  return batch;
}

void LocalQueue::RestoreStealBatch(StealBatch batch) {
  if (batch.tasks.empty()) return;
  counted_tasks_ += CountTasksIn(batch.tasks);
  backlog_->RestoreStealBatch(std::move(batch));
}

TaskList LocalQueue::SplitEvenly(size_t count) {
  race_check_.RecordAccess();
  TaskList all = backlog_->TakeUnsorted();
  const double fraction = static_cast<double>(count * format_.size) /
                          static_cast<double>(all.bytes() + 1);
  TaskList removed;
  TaskList kept;
  while (!all.empty()) {
    const bool removes =
        static_cast<double>(removed.bytes()) <
        fraction * static_cast<double>(removed.bytes() + kept.bytes());
    (removes ? removed : kept).Append(all.SplitChunks(1), cache_);
  }
  backlog_->AddLocal(std::move(kept));
  counted_tasks_ -= CountTasksIn(removed);
  return removed;
}

void LocalQueue::TakeOneFrom(LocalQueue& victim) {
  assert(empty());
  victim.FillBatch(1, 1);
  if (!victim.has_batch()) return;
  victim.Pop(DynamicSize(format_.size), batch_origin());
  batch_.Reset(buffer_.data(), batch_origin(), format_.size);
  --victim.counted_tasks_;
  ++counted_tasks_;
}

void LocalQueue::RemoveIf(TaskPredicate predicate) {
  race_check_.RecordAccess();
  SpillBatch();
  TaskList tasks = backlog_->TakeUnsorted();
  tasks.Append(std::move(push_buffer_), cache_);
  tasks.RemoveIf(predicate, cache_);
  backlog_->AddLocal(std::move(tasks));
}

void LocalQueue::ApplyCutoff(std::optional<Rank> cutoff, DropList& drop_list) {
  if (!cutoff && !cutoff_) return;
  cutoff_ = cutoff;
  drop_list.list.Append(backlog_->ApplyCutoff(cutoff), cache_);
}

void LocalQueue::DropPastCutoff(DropList& drop_list) {
  if (!cutoff_) return;
  const std::span<char> buffer = drop_list.buffer;
  drop_list.copied =
      buffer.first(backlog_->PopPastCutoff(buffer.data(), buffer.size()));
}

void LocalQueue::DropTasks(DropList& drop_list) {
  race_check_.RecordAccess();
  CloseBatch();
  cutoff_.reset();
  drop_list.list.Append(std::move(push_buffer_), cache_);
  drop_list.list.Append(backlog_->TakeUnsorted(), cache_);
  const std::span<char> buffer = drop_list.buffer;
  size_t bytes = std::min(buffer.size(), batch_.tasks().size());
  std::memcpy(buffer.data(), batch_.PopFront(bytes), bytes);
  if (bytes == 0) bytes = backlog_->Pop(buffer.data(), buffer.size());
  drop_list.copied = buffer.first(bytes);
}

int64_t LocalQueue::SyncCount(size_t excluded_count) {
  const size_t task_count = CountTasks();
  const auto counted =
      static_cast<int64_t>(task_count - std::min(task_count, excluded_count));
  return counted - std::exchange(counted_tasks_, counted);
}

}  // namespace takeaway
