#include "core/executor/job_runner.h"

#include <utility>

#include "core/executor/completion_queue.h"
#include "core/platform/last_error.h"

namespace takeaway {
namespace {

[[gnu::cold, gnu::noinline]] void ExplainInvalidResult(Job& job,
                                                       Status result) {
  char message[kErrorMessageBytes];
  job.SetMessage(FormatTo(message,
                          "run returned {} ({}); expected TQ_OK, TQ_PENDING, "
                          "TQ_FAILED or TQ_CANCELLED",
                          std::to_underlying(result), DescribeStatus(result)));
}

}  // namespace

void JobRunner::Run(ExecutorThread& thread, Job& job, bool keeps_children) {
  JobFrame frame = {job};
  thread.PushFrame(frame);
  if (is_discarding())
    job.Cancel();  // only sets the flag, since the job is running
  Status result =
      job.state().is_cancelled ? Status::kCancelled : CallRun(thread, job);
  if (result == Status::kPending) {
    if (TrySuspend(thread, frame)) return;
    result = Status::kCancelled;
  }
  End(thread, frame, result, keeps_children);
}

Status JobRunner::CallRun(ExecutorThread& thread, Job& job) {
  JobMetrics& metrics = queue_.GetMetrics(&thread);
  metrics.Add(JobMetric::kQueuedNanoseconds,
              GetElapsed(job.queued_time.Load(kRelaxed), ReadClock()).count());
  metrics.Add(JobMetric::kRunning);
  Status result = Status::kFailed;
  try {
    result = static_cast<Status>(job.spec().run(job.handle(), job.spec().user));
  } catch (...) {
    job.SetMessage(DescribeCurrentException());
  }
  // The thread may have given up its worker meanwhile.
  queue_.GetMetrics(&thread).Add(JobMetric::kRunning, -1);
  if (result == Status::kOk || result == Status::kPending ||
      result == Status::kCancelled || result == Status::kFailed) {
    return result;
  }
  ExplainInvalidResult(job, result);
  return Status::kFailed;
}

// Returns false, with the frame still pushed, if the job has been cancelled.
[[gnu::noinline]] bool JobRunner::TrySuspend(ExecutorThread& thread,
                                             JobFrame& frame) {
  Job& job = frame.job;
  // A discard visits the frames and then these lists, so the job joins one
  // before it leaves the other.
  if (job.suspended_index == Job::kNeverSuspended) {
    job.suspended_index = static_cast<uint16_t>(thread.worker_index);
    workers_[thread.worker_index].suspended.Add(job, scheduler_);
  }
  frame.PublishChildren();
  if (job.state().is_woken) job.queued_time.Store(ReadClock(), kRelaxed);
  thread.PopFrame();

  const JobState state = job.Suspend();
  if (state.stage == Stage::kRunning) {
    thread.PushFrame(frame);
    return false;
  }
  if (state.stage == Stage::kParked) {
    queue_.GetMetrics(&thread).Add(JobMetric::kParked);
  } else {
    job.Retain();
    queue_.ScheduleYielded(thread, job, state.epoch);
  }
  return true;
}

void JobRunner::End(ExecutorThread& thread, JobFrame& frame, Status result,
                    bool keeps_children) {
  Job& job = frame.job;
  const JobSpec& spec = job.spec();
  if (job.suspended_index != Job::kNeverSuspended) {
    workers_[job.suspended_index].suspended.Remove(job, scheduler_);
  }
  job.BeginEnd(result, /*has_callback=*/spec.done != nullptr ||
                           spec.completions != nullptr);
  if (spec.done != nullptr && spec.completions == nullptr) {
    try {
      spec.done(std::to_underlying(result), spec.user);
    } catch (...) {
      if (std::exchange(result, Status::kFailed) != Status::kFailed)
        job.SetMessage(DescribeCurrentException());
    }
  }

  if (keeps_children) {
    frame.PublishChildren();
  } else if (!job.children.empty()) {
    job.children.Modify([](ChildList& children) { children.Clear(); });
  }
  JobMetrics& metrics = queue_.GetMetrics(&thread);
  metrics.Add(JobMetric::kEnded);
  if (result == Status::kFailed) metrics.Add(JobMetric::kFailed);
  if (result == Status::kCancelled) metrics.Add(JobMetric::kCancelled);
  thread.PopFrame();
  if (spec.completions != nullptr) spec.completions->Post(job);
  job.FinishEnd(result);
}

void JobRunner::EndCancelledJobs(ExecutorThread& thread) {
  queue_.ClaimCancelledJobs(thread, [&](Job& job) { Run(thread, job); });
}

// The other children stay in the list, so that a later wait finds them.
bool JobRunner::RunNextChild(ExecutorThread& thread, Job& parent, bool adopts) {
  Job* child = nullptr;
  parent.children.Modify(
      [&](ChildList& children) { child = children.PopFront(); });
  if (child == nullptr) return false;
  if (queue_.TryClaimOutOfOrder(thread, *child))
    Run(thread, *child, /*keeps_children=*/adopts);

  // A child that has yielded returns to the list too.
  ChildList adopted;
  if (adopts)
    child->children.Modify(
        [&](ChildList& children) { adopted.AddAll(children); });
  if (adopts && child->state().has_yielded) {
    adopted.Add(*child);
  } else {
    child->Release();
  }
  if (!adopted.empty())
    parent.children.Modify(
        [&](ChildList& children) { children.AddAll(adopted); });
  return true;
}

}  // namespace takeaway
