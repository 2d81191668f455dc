#include "core/scheduler/run_state.h"

namespace takeaway {

void RunState::RecordFailure(Status status, const char* message) {
  MutexLock lock(message_mutex_);
  Status expected = Status::kOk;
  if (failure_.CompareExchange(expected, status, kRelaxed)) {
    FormatTo(failure_message_, "{}", message);
  }
}

Status RunState::TakeOutcome() {
  has_cutoff_.Store(false, kRelaxed);
  const Status failure = failure_.Exchange(Status::kOk, kRelaxed);
  const Status reason = cancel_reason_.Exchange(Status::kOk, kRelaxed);
  if (reason == Status::kOk) return failure;
  MutexLock lock(message_mutex_);
  FormatTo(failure_message_, "the run was cancelled with reason {}",
           static_cast<int>(reason));
  return reason;
}

Status RunState::ExplainOutcome(Status outcome) {
  if (outcome == Status::kOk) return outcome;
  MutexLock lock(message_mutex_);
  return SetLastError(outcome, "{}",
                      static_cast<const char*>(failure_message_));
}

}  // namespace takeaway
