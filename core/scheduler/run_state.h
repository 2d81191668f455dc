// The cancellation, the cutoff and the first failure of the current run. Each
// lasts until the run's outcome is reported.
#ifndef TAKEAWAY_CORE_SCHEDULER_RUN_STATE_H_
#define TAKEAWAY_CORE_SCHEDULER_RUN_STATE_H_

#include <optional>

#include "core/base/status.h"
#include "core/containers/priority.h"
#include "core/platform/last_error.h"
#include "core/sync/atomic.h"
#include "core/sync/mutex.h"

namespace takeaway {

// TerminationDetector's mutex orders every write except RecordFailure. A worker
// reads after an acquire: that of its kRefreshRequested flag, or of its token.
class RunState {
 public:
  bool is_cancelled() const {
    return cancel_reason_.Load(kRelaxed) != Status::kOk;
  }
  std::optional<Rank> cutoff() const {
    if (!has_cutoff_.Load(kAcquire)) return std::nullopt;
    return cutoff_.Load(kRelaxed);
  }
  Status failure() const { return failure_.Load(kRelaxed); }

  // Both return whether anything changed.
  bool Cancel(Status reason) {
    if (is_cancelled()) return false;
    cancel_reason_.Store(reason, kRelaxed);
    return true;
  }
  bool TightenCutoff(Rank rank) {
    if (const auto current = cutoff(); current && *current <= rank)
      return false;
    cutoff_.Store(rank, kRelaxed);
    has_cutoff_.Store(true, kRelease);
    return true;
  }

  // Any thread. The first failure is kept.
  void RecordFailure(Status status, const char* message);

  // Resets everything for the next run.
  Status TakeOutcome();
  // Sets the last error for a result of TakeOutcome or failure(), and returns
  // it.
  Status ExplainOutcome(Status outcome);

 private:
  Atomic<Status> cancel_reason_{Status::kOk};
  Atomic<Status> failure_{Status::kOk};
  // The release in TightenCutoff pairs with the acquire in cutoff().
  Atomic<bool> has_cutoff_{false};
  Atomic<Rank> cutoff_{kWorstRank};

  Mutex message_mutex_;
  // It outlives TakeOutcome, which need not run on the thread that reports.
  char failure_message_[kErrorMessageBytes] ABSL_GUARDED_BY(
      message_mutex_) = {};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_RUN_STATE_H_
