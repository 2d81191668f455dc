// The memory of jobs, in slabs of two slots. The checker reports a slab that is
// unmapped too early or never.
#include <array>
#include <cstdint>
#include <optional>

#include "core/executor/job_allocator.h"
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

// Its priority identifies it, which reveals a slot that is allocated twice.
Job* CreateNumberedJob(JobAllocator& allocator, int64_t id) {
  JobSpec spec = {};
  spec.priority = id;
  return allocator.CreateJob(nullptr, spec, JobState(), /*reference_count=*/1);
}

void ReleaseNumberedJob(Job* job, int64_t id) {
  Require(job->spec().priority == id, "no other job has taken the slot");
  job->Release();
}

MODEL(JobSlab, FreesRaceAllocationAndClose, SampleExecutions(3000)) {
  std::optional<JobAllocator> allocator(std::in_place,
                                        GetPlaceholderExecutor());
  std::array<Job*, 9> jobs = {};
  for (int id = 0; id < 6; ++id) jobs[id] = CreateNumberedJob(*allocator, id);
  const auto release_alternate_jobs = [&](int first_id) {
    for (int id = first_id; id < 6; id += 2) ReleaseNumberedJob(jobs[id], id);
  };
  RunConcurrently({[&] {
                     const int end_id = 6 + static_cast<int>(ChooseBelow(4));
                     for (int id = 6; id < end_id; ++id)
                       jobs[id] = CreateNumberedJob(*allocator, id);
                     allocator.reset();
                     for (int id = 6; id < end_id; ++id)
                       ReleaseNumberedJob(jobs[id], id);
                   },
                   [&] { release_alternate_jobs(0); },
                   [&] { release_alternate_jobs(1); }});
}

MODEL(JobSlab, SharedCacheServesOneThreadAtATime, SampleExecutions(1500)) {
  JobAllocator allocator(GetPlaceholderExecutor());
  int64_t next_id = 0;
  const auto create_and_release = [&] {
    for (int count = 0; count < 2; ++count) {
      const int64_t id = next_id++;
      Job* const job = CreateNumberedJob(allocator, id);
      YieldCpu();
      ReleaseNumberedJob(job, id);
    }
  };
  RunConcurrently({create_and_release, create_and_release, create_and_release});
}

}  // namespace
}  // namespace takeaway::model
