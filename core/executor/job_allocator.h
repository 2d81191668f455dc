// Creates an executor's jobs, on any thread and without waiting for another.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_ALLOCATOR_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_ALLOCATOR_H_

#include <array>
#include <cstdint>
#include <memory>

#include "core/base/compiler.h"
#include "core/executor/job_cache.h"
#include "core/executor/job_slab_pool.h"

namespace takeaway {

class JobAllocator {
 public:
  explicit JobAllocator(Executor& executor)
      : owner_pool_(new JobSlabPool(executor, /*may_use_huge_pages=*/false)),
        shared_pool_(new JobSlabPool(executor, /*may_use_huge_pages=*/true)) {}

  // `cache` is the caller's own, or null if it has none. It must be destroyed
  // before the allocator. Returns null if memory is exhausted.
  Job* CreateJob(JobCache* cache, const JobSpec& spec, JobState state,
                 uint32_t reference_count);

 private:
  // For threads that have no cache. One that finds a cache in use tries the
  // next.
  struct alignas(kCacheLineBytes) SharedCache {
    // The release that clears it pairs with the acquire that sets it.
    Atomic<bool> is_in_use{false};
    [[no_unique_address]] RaceCheck race_check;
    JobCache cache;
  };
  struct PoolCloser {
    void operator()(JobSlabPool* pool) const { pool->Close(); }
  };

  // A cache keeps one slab mapped, and an executor may have hundreds of
  // workers, so their caches get no huge pages.
  const std::unique_ptr<JobSlabPool, PoolCloser> owner_pool_;
  const std::unique_ptr<JobSlabPool, PoolCloser> shared_pool_;
  std::array<SharedCache, Tune<size_t>(16, {.stress = 2, .model = 1})>
      shared_caches_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_ALLOCATOR_H_
