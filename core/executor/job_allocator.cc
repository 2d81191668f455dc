#include "core/executor/job_allocator.h"

namespace takeaway {

Job* JobAllocator::CreateJob(JobCache* cache, const JobSpec& spec,
                             JobState state, uint32_t reference_count) {
  if (cache != nullptr)
    return cache->CreateJob(*owner_pool_, spec, state, reference_count);
  for (SharedCache& shared : shared_caches_) {
    if (shared.is_in_use.Exchange(true, kAcquire)) continue;
    shared.race_check.RecordAccess();
    Job* const job =
        shared.cache.CreateJob(*shared_pool_, spec, state, reference_count);
    shared.is_in_use.Store(false, kRelease);
    return job;
  }
  return JobCache().CreateJob(*shared_pool_, spec, state, reference_count);
}

}  // namespace takeaway
