// A CompletionQueue alone, between an event loop and the threads that post.
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/executor/completion_queue.h"
#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

// A running job that `queue` expects. Its first reference is never released.
class CompletingJob {
 public:
  explicit CompletingJob(CompletionQueue& queue)
      : job_(/*slot_index=*/0, {0, nullptr, RecordDone, this, &queue},
             JobState(),
             /*reference_count=*/1) {
    job_.TryClaim();
    queue.AddExpected();
  }

  // As JobRunner::End.
  void End() {
    payload_.RecordAccess();
    job_.BeginEnd(Status::kOk, /*has_callback=*/true);
    job_.spec().completions->Post(job_);
    job_.FinishEnd(Status::kOk);
  }
  bool is_dispatched() const { return is_dispatched_; }

 private:
  static void RecordDone(int32_t /*result*/, void* user) {
    CompletingJob& self = *static_cast<CompletingJob*>(user);
    self.payload_.RecordAccess();
    Require(self.job_.has_ended(), "a wait inside done would return");
    Require(!self.is_dispatched_, "no job is dispatched twice");
    self.is_dispatched_ = true;
  }

  Job job_;
  RaceCheck payload_;
  bool is_dispatched_ = false;
};

void DispatchWhenReadable(CompletionQueue& queue, size_t job_count) {
  while (job_count != 0) {
    WaitUntilReadable();
    job_count -= queue.Dispatch(1 + ChooseBelow(2));
  }
}

MODEL(CompletionQueue, IsReadableUntilDispatched, SampleExecutions(3000)) {
  const auto queue = RequireValue(CompletionQueue::Create());
  CompletingJob first(*queue);
  CompletingJob second(*queue);
  CompletingJob third(*queue);
  RunConcurrently({[&] { DispatchWhenReadable(*queue, 3); },
                   [&] { first.End(); },
                   [&] {
                     second.End();
                     third.End();
                   }});
  // A Post may have set the event after its job was dispatched.
  Require(queue->Dispatch(SIZE_MAX) == 0 && !IsReadable(),
          "a dispatch leaves an empty queue unreadable");
}

MODEL(CompletionQueue, MayBeDestroyedOnceDispatched, SampleExecutions(1000)) {
  auto queue = RequireValue(CompletionQueue::Create());
  CompletingJob first(*queue);
  CompletingJob second(*queue);
  RunConcurrently({[&] {
                     DispatchWhenReadable(*queue, 2);
                     Require(queue->Close(), "Close waits for each Post");
                     queue.reset();
                   },
                   [&] { first.End(); }, [&] { second.End(); }});
}

MODEL(CompletionQueue, CloseDispatchesOrIsRefused, SearchExhaustively(3)) {
  auto queue = RequireValue(CompletionQueue::Create());
  CompletingJob job(*queue);
  RunConcurrently({[&] {
                     if (!queue->Close()) return;
                     Require(job.is_dispatched(), "Close dispatches the job");
                     queue.reset();
                   },
                   [&] { job.End(); }});
  if (queue != nullptr) Require(queue->Close(), "Close succeeds after Post");
}

}  // namespace
}  // namespace takeaway::model
