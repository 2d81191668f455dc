// A JobInbox on a scheduler that has no thread. The models poll it themselves.
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "core/executor/job_allocator.h"
#include "core/executor/job_queue.h"
#include "tests/model/checker/checker.h"
#include "tests/model/executor_fixture.h"

namespace takeaway::model {
namespace {

struct InboxFixture {
  InboxFixture() {
    inbox.Open();
    scheduler->Shutdown(Phase::kDraining);
  }

  Job& CreateJob(uint32_t reference_count) {
    JobState state;
    state.is_in_inbox = true;
    return *allocator.CreateJob(nullptr, {}, state, reference_count);
  }

  // Claims the inbox's jobs, as a worker would. Returns false if the scheduler
  // has closed.
  bool PollInbox() {
    WorkToken token = scheduler->TryAcquireToken();
    if (!token) return false;
    ChunkCache cache(chunk_pool);
    auto [refs, has_urgent_work] = queue.Poll(TimePoint(), cache);
    for (JobRef ref; !refs.empty();) {
      refs.PopFront(ref.task(), sizeof(ref), cache);
      if (ref.job().TryClaim(ref.epoch())) ++claim_count;
      ref.job().Release();
    }
    scheduler->ReleaseToken(std::move(token));
    return true;
  }
  void PollUntilClosed() {
    while (PollInbox()) YieldCpu();
  }

  JobAllocator allocator{GetPlaceholderExecutor()};
  ChunkPool chunk_pool{sizeof(JobRef)};
  const std::unique_ptr<Scheduler> scheduler =
      RequireValue(Scheduler::Create(ChooseConfig(1)));
  JobQueue queue{*scheduler, {}, /*capacity=*/0};
  JobInbox& inbox = queue.inbox();
  uint32_t claim_count = 0;
};

MODEL(JobInbox, PushThatRacesCloseIsPolledOrRefused, SampleExecutions(1500)) {
  InboxFixture fixture;
  uint32_t accepted_count = 0;
  const auto push = [&] {
    Job& job = fixture.CreateJob(/*reference_count=*/1);
    if (fixture.inbox.TryPush(job)) {
      ++accepted_count;
    } else {
      job.Release();
    }
  };
  RunConcurrently({[&] { fixture.PollUntilClosed(); }, push,
                   [&] {
                     push();
                     fixture.inbox.Close();
                   },
                   [&] { fixture.inbox.RemoveStale(); }});
  Require(fixture.claim_count == accepted_count,
          "each accepted job is claimed before the scheduler closes");
}

// A waiter has run the job, which has parked while its entry is in the inbox.
MODEL(JobInbox, WakeOfAJobThatIsStillInItIsNotLost, SampleExecutions(3000)) {
  InboxFixture fixture;
  Job& job = fixture.CreateJob(/*reference_count=*/2);
  Require(fixture.inbox.TryPush(job) && job.TryClaim(), "the job is claimed");
  job.Suspend();
  RunConcurrently({[&] {
                     const JobState state = job.Wake().value_or(JobState());
                     job.Retain();
                     fixture.queue.Schedule(nullptr, job, state.epoch);
                     job.Unpin();
                   },
                   [&] { fixture.inbox.RemoveStale(); },
                   [&] {
                     if (ChooseBool()) fixture.PollInbox();
                   }});
  fixture.PollInbox();
  Require(fixture.claim_count == 1, "the woken job is claimed once");
  job.Release();
  fixture.inbox.Close();
  fixture.PollUntilClosed();
}

}  // namespace
}  // namespace takeaway::model
