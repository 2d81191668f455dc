#include "core/executor/job_slab_pool.h"

#include <bit>
#include <cassert>
#include <cstring>
#include <new>
#include <utility>

#include "core/base/address_sanitizer.h"
#include "core/platform/pages.h"
#include "core/sync/backoff.h"

namespace takeaway {
namespace {

constexpr size_t kJobSlabBytes =
    Tune<size_t>(1024, {.stress = 32, .model = 3}) * JobSlab::kSlotBytes;
// Empty slabs that stay mapped, beside a quarter as many as are in use.
constexpr size_t kCachedSlabBytes =
    Tune<size_t>(4, {.stress = 1, .model = 1}) * kJobSlabBytes;

static_assert(sizeof(JobSlab) <= JobSlab::kSlotBytes);

}  // namespace

JobSlab::JobSlab(JobSlabPool& pool, Executor& executor, size_t bytes)
    : pool_(pool),
      executor_(executor),
      capacity_(static_cast<uint16_t>(bytes / kSlotBytes - 1)) {}

void* JobSlab::AllocateSlot(SlotSupply& supply) {
  assert(supply.count != 0);
  void* const slot = supply.slab->GetSlot(supply.next_index);
  UnpoisonMemory(slot, kSlotBytes);
  --supply.count;
  if (supply.is_consecutive) {
    ++supply.next_index;
    PrefetchNeighbour(slot, kPrefetchDistance);
  } else {
    std::memcpy(&supply.next_index, slot, sizeof(supply.next_index));
  }
  return slot;
}

void JobSlab::FreeSlot(uint16_t index) {
  char* const slot = static_cast<char*>(GetSlot(index));
  PoisonMemory(slot + sizeof(uint64_t), kSlotBytes - sizeof(uint64_t));
  uint32_t word = free_word_.Load(kRelaxed);
  FreeWord next;
  do {
    next = std::bit_cast<FreeWord>(word);
    const uint16_t head_index = next.head_index;
    std::memcpy(slot, &head_index, sizeof(head_index));
    next.head_index = index;
    ++next.count;
    if (next.count == min_reuse_count() || next.count == capacity_)
      next.is_pending = true;
  } while (!free_word_.CompareExchange(word, std::bit_cast<uint32_t>(next),
                                       kAcqRel));
  // Any other thread may not touch the slab again: it may already have been
  // unmapped.
  if (next.is_pending && !std::bit_cast<FreeWord>(word).is_pending)
    pool_.AddPending(*this);
}

[[gnu::noinline]] SlotSupply JobSlabPool::TakeSlots() {
  SlotSupply supply;
  if (TryLock()) {
    supply = TakeFreeSlots();
    Unlock();
  }
  return supply.count != 0 ? supply : MapSlab();
}

SlotSupply JobSlabPool::MapSlab() {
  const size_t bytes =
      may_use_huge_pages_ && mapped_bytes_.Load(kRelaxed) >= kHugePageBytes
          ? kHugePageBytes
          : kJobSlabBytes;
  void* const pages = MapPages(bytes);
  if (pages == nullptr) return {};
  mapped_bytes_.FetchAdd(bytes, kRelaxed);
  JobSlab* const slab = new (pages) JobSlab(*this, executor_, bytes);
  return {slab, slab->capacity_, /*next_index=*/1, /*is_consecutive=*/true};
}

// Partial slabs come first, so that the empty ones can be unmapped.
SlotSupply JobSlabPool::TakeFreeSlots() {
  race_check_.RecordAccess();
  JobSlab* const slab =
      (partial_slabs_.empty() ? empty_slabs_ : partial_slabs_).front();
  if (slab == nullptr) return {};
  Relist(*slab, /*free_count=*/0);
  const auto taken = std::bit_cast<JobSlab::FreeWord>(slab->free_word_.FetchAnd(
      std::bit_cast<uint32_t>(JobSlab::FreeWord{.is_pending = 1}), kAcqRel));
  const bool is_empty = taken.count == slab->capacity_;
  return {slab, static_cast<uint16_t>(taken.count),
          static_cast<uint16_t>(is_empty ? 1 : taken.head_index), is_empty};
}

void JobSlabPool::Close() {
  for (Backoff backoff; !TryLock();) backoff.Wait();
  race_check_.RecordAccess();
  is_closed_ = true;
  Unlock();
}

[[gnu::noinline]] void JobSlabPool::AddPending(JobSlab& slab) {
  uintptr_t pending = pending_.Load(kRelaxed);
  do {
    slab.race_check_.RecordAccess();
    slab.next_pending_ = reinterpret_cast<JobSlab*>(pending & ~kLocked);
  } while (!pending_.CompareExchange(
      pending, reinterpret_cast<uintptr_t>(&slab) | kLocked, kAcqRel));
  if (pending == 0) Unlock();
}

bool JobSlabPool::TryLock() {
  uintptr_t expected = 0;
  return pending_.CompareExchange(expected, kLocked, kAcqRel);
}

// Processes the pending slabs first.
void JobSlabPool::Unlock() {
  for (uintptr_t expected = 0; expected != kLocked;) {
    race_check_.RecordAccess();
    auto* next = reinterpret_cast<JobSlab*>(
        pending_.Exchange(kLocked, kAcqRel) & ~kLocked);
    while (next != nullptr) {
      next->race_check_.RecordAccess();
      JobSlab& slab = *std::exchange(next, next->next_pending_);
      const uint32_t word = slab.free_word_.FetchAnd(
          ~std::bit_cast<uint32_t>(JobSlab::FreeWord{.is_pending = 1}),
          kAcqRel);
      Relist(slab, std::bit_cast<JobSlab::FreeWord>(word).count);
    }
    UnmapSurplus();
    if (is_closed_ && mapped_bytes_.Load(kRelaxed) == 0) {
      delete this;
      return;
    }
    expected = kLocked;
    pending_.CompareExchange(expected, 0, kAcqRel);
  }
}

void JobSlabPool::Relist(JobSlab& slab, uint32_t free_count) {
  if (slab.list_ != nullptr) slab.list_->Remove(&slab);
  if (slab.list_ == &empty_slabs_) empty_bytes_ -= slab.bytes();
  slab.list_ = nullptr;
  if (free_count < slab.min_reuse_count()) return;
  slab.list_ = free_count == slab.capacity_ ? &empty_slabs_ : &partial_slabs_;
  slab.list_->PushBack(&slab);
  if (slab.list_ == &empty_slabs_) empty_bytes_ += slab.bytes();
}

void JobSlabPool::UnmapSurplus() {
  const size_t used_bytes = mapped_bytes_.Load(kRelaxed) - empty_bytes_;
  const size_t max_empty_bytes =
      is_closed_ ? 0 : kCachedSlabBytes + used_bytes / 4;
  while (empty_bytes_ > max_empty_bytes) {
    JobSlab* const slab = empty_slabs_.front();
    const size_t bytes = slab->bytes();
    Relist(*slab, /*free_count=*/0);
    slab->~JobSlab();
    UnpoisonMemory(slab, bytes);
    UnmapPages(slab, bytes);
    mapped_bytes_.FetchSub(bytes, kRelaxed);
  }
}

}  // namespace takeaway
