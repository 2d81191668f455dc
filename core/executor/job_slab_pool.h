// The memory of one executor's jobs: slabs of equal slots, which return to the
// kernel when all their slots are free. A job may outlive its executor, so the
// pool deletes itself once it has been closed and has no slab left.
//
// No call but Close waits for another thread. Any thread frees a slot with a
// compare-and-swap on its slab's `free_word_`. When that makes the slab worth
// reusing, or empty, the slab must move between lists that need a lock. So the
// thread pushes the slab on `pending_`, whose low bit is that lock. If the lock
// was free, the thread now holds it and processes the pending slabs; otherwise
// the holder does so before it unlocks. A thread that needs slots and finds the
// lock held maps a new slab instead.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_SLAB_POOL_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_SLAB_POOL_H_

#include <cstddef>
#include <cstdint>

#include "core/base/intrusive_list.h"
#include "core/base/tuning.h"
#include "core/executor/job.h"
#include "core/sync/atomic.h"

namespace takeaway {

class Executor;
class JobSlab;
class JobSlabPool;

// Free slots that one thread has taken from a slab.
struct SlotSupply {
  JobSlab* slab = nullptr;
  uint16_t count = 0;
  uint16_t next_index = 0;
  // Otherwise each slot holds the index of the next.
  bool is_consecutive = false;
};

// The header of a slab, in its slot 0.
class JobSlab : public ListLinks<JobSlab> {
 public:
  static constexpr size_t kSlotBytes = sizeof(Job);
  static constexpr ptrdiff_t kPrefetchDistance = 16;

  JobSlab(JobSlabPool& pool, Executor& executor, size_t bytes);

  static JobSlab& FromSlot(const void* slot, uint16_t index) {
    return *reinterpret_cast<JobSlab*>(reinterpret_cast<uintptr_t>(slot) -
                                       index * kSlotBytes);
  }
  // The executor is alive only while one of the slab's jobs has not ended.
  Executor& executor() const { return executor_; }

  // Removes the slot `supply.next_index` from a supply that is not empty.
  static void* AllocateSlot(SlotSupply& supply);
  // Requests the first `bytes` of the slot `distance` slots from `job`. Jobs
  // that were spawned together are usually neighbours, and are used in order.
  static void PrefetchNeighbour(const void* job, ptrdiff_t distance,
                                size_t bytes = kSlotBytes) {
    const uintptr_t slot =
        reinterpret_cast<uintptr_t>(job) + distance * kSlotBytes;
    for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
      PrefetchForWrite(reinterpret_cast<const void*>(slot + offset));
    }
  }
  // Any thread. It may unmap the slab, and delete the pool.
  void FreeSlot(uint16_t index);

 private:
  friend class JobSlabPool;

  struct FreeWord {
    uint32_t head_index : 15;
    uint32_t count : 16;
    // The slab is, or is about to be, on JobSlabPool::pending_.
    uint32_t is_pending : 1;
  };

  void* GetSlot(uint16_t index) {
    return reinterpret_cast<char*>(this) + index * kSlotBytes;
  }
  size_t bytes() const { return (capacity_ + size_t{1}) * kSlotBytes; }
  // Reusing a slab for fewer slots would make allocation lock the pool too
  // often.
  uint32_t min_reuse_count() const { return (capacity_ + 7) / 8; }

  JobSlabPool& pool_;
  Executor& executor_;
  const uint16_t capacity_;
  // Under the pool's lock.
  IntrusiveList<JobSlab>* list_ = nullptr;
  // Written by the thread that set `is_pending`.
  JobSlab* next_pending_ = nullptr;
  [[no_unique_address]] RaceCheck race_check_;
  // Every change is acq_rel, so that a job's destruction happens before its
  // slot is reused or unmapped.
  alignas(kCacheLineBytes) Atomic<uint32_t> free_word_{0};
};

inline Executor& GetExecutor(const Job& job) {
  return JobSlab::FromSlot(&job, job.slot_index()).executor();
}

class JobSlabPool {
 public:
  // With `may_use_huge_pages`, a large pool grows by huge pages, which cost a
  // fifth as much to map and unmap.
  JobSlabPool(Executor& executor, bool may_use_huge_pages)
      : executor_(executor), may_use_huge_pages_(may_use_huge_pages) {}

  // The result is empty if memory is exhausted.
  SlotSupply TakeSlots();
  // Call once, when no slot will be taken again. It may delete the pool.
  void Close();

 private:
  friend class JobSlab;

  static constexpr uintptr_t kLocked = 1;

  SlotSupply MapSlab();
  SlotSupply TakeFreeSlots();
  void AddPending(JobSlab& slab);
  bool TryLock();
  void Unlock();
  void Relist(JobSlab& slab, uint32_t free_count);
  void UnmapSurplus();

  Executor& executor_;
  const bool may_use_huge_pages_;
  // Every change is acq_rel: it both passes the lock and publishes
  // `next_pending_`.
  Atomic<uintptr_t> pending_{0};
  Atomic<size_t> mapped_bytes_{0};  // relaxed: exact under the lock once closed

  // Under the lock.
  [[no_unique_address]] RaceCheck race_check_;
  IntrusiveList<JobSlab> partial_slabs_;
  IntrusiveList<JobSlab> empty_slabs_;
  size_t empty_bytes_ = 0;
  bool is_closed_ = false;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_SLAB_POOL_H_
