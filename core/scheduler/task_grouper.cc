#include "core/scheduler/task_grouper.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace takeaway {
namespace {

static_assert(kMaxBatchBytes / sizeof(uint32_t) < UINT16_MAX);

size_t GetHashTableSize(size_t task_count) {
  return std::bit_ceil(2 * task_count);
}

size_t HashGroupId(uint32_t id) { return id * 0x9E37'79B9'7F4A'7C15 >> 40; }

}  // namespace

TaskGrouper::TaskGrouper(size_t task_size, size_t group_offset,
                         size_t max_task_count)
    : task_size_(task_size),
      group_offset_(group_offset),
      groups_(std::make_unique_for_overwrite<Group[]>(max_task_count + 1)),
      number_by_hash_(std::make_unique_for_overwrite<uint16_t[]>(
          GetHashTableSize(max_task_count))),
      number_by_task_(
          std::make_unique_for_overwrite<uint16_t[]>(max_task_count)) {}

// A counting sort by group number.
void TaskGrouper::Regroup(TaskSpan tasks, char* out) {
  const size_t count = tasks.size() / task_size_;
  const size_t mask = GetHashTableSize(count) - 1;
  std::fill_n(number_by_hash_.get(), mask + 1, 0);
  uint16_t group_count = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint32_t id = GetGroupId(&tasks[i * task_size_]);
    size_t slot = HashGroupId(id) & mask;
    while (number_by_hash_[slot] != 0 &&
           groups_[number_by_hash_[slot]].id != id) {
      slot = (slot + 1) & mask;
    }
    uint16_t& number = number_by_hash_[slot];
    if (number == 0) {
      number = ++group_count;
      groups_[number] = {id, 0};
    }
    groups_[number].bytes += static_cast<uint32_t>(task_size_);
    number_by_task_[i] = number;
  }

  uint32_t start = 0;
  for (size_t number = 1; number <= group_count; ++number) {
    start += std::exchange(groups_[number].bytes, start);
  }
  DispatchOnSize(task_size_, [&](auto size) {
    for (size_t i = 0; i < count; ++i) {
      uint32_t& offset = groups_[number_by_task_[i]].bytes;
      size.Copy(out + offset, &tasks[i * size.bytes()]);
      offset += static_cast<uint32_t>(size.bytes());
    }
  });
}

}  // namespace takeaway
