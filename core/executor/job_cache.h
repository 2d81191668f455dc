// Free slots from a JobSlabPool, for one thread at a time.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_CACHE_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_CACHE_H_

#include <cstdint>
#include <new>

#include "core/executor/job.h"
#include "core/executor/job_slab_pool.h"

namespace takeaway {

class JobCache {
 public:
  JobCache() = default;
  JobCache(const JobCache&) = delete;
  JobCache& operator=(const JobCache&) = delete;
  ~JobCache() {
    while (supply_.count != 0) {
      const uint16_t index = supply_.next_index;
      JobSlab::AllocateSlot(supply_);
      supply_.slab->FreeSlot(index);
    }
  }

  // Returns null if memory is exhausted.
  Job* CreateJob(JobSlabPool& pool, const JobSpec& spec, JobState state,
                 uint32_t reference_count) {
    if (supply_.count == 0) [[unlikely]] {
      supply_ = pool.TakeSlots();
      if (supply_.count == 0) return nullptr;
    }
    const uint16_t index = supply_.next_index;
    return new (JobSlab::AllocateSlot(supply_))
        Job(index, spec, state, reference_count);
  }

 private:
  SlotSupply supply_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_CACHE_H_
