// AsymmetricLock in isolation, with each kind of fence.

#include "core/scheduler/request_flags.h"
#include "core/scheduler/run_state.h"
#include "core/sync/asymmetric_lock.h"
#include "tests/model/checker/checker.h"

namespace takeaway::model {
namespace {

// A lock and the data that it protects.
class LockedData {
 public:
  explicit LockedData(FenceKind fence_kind) : lock_(fence_kind) {}

  void AccessAsOwner() {
    const bool is_locked = lock_.TryLockFast(kRefreshRequested);
    if (is_locked) data_.RecordAccess();
    lock_.UnlockFast();
    if (is_locked) return;
    lock_.Lock();
    data_.RecordAccess();
    lock_.Unlock();
  }
  void AccessAndMarkAway() {
    lock_.Lock();
    data_.RecordAccess();
    lock_.MarkOwnerAway();
    lock_.Unlock();
  }
  void AccessRemotelyTwice() {
    for (int attempt = 0; attempt < 2; ++attempt) {
      if (!lock_.TryLockRemote()) continue;
      data_.RecordAccess();
      lock_.UnlockRemote();
    }
  }

 private:
  AsymmetricLock lock_;
  RaceCheck data_;
};

void RaceOwnerWithRemoteThread(FenceKind fence_kind) {
  LockedData data(fence_kind);
  RunConcurrently({[&] {
                     ChooseBool() ? data.AccessAsOwner()
                                  : data.AccessAndMarkAway();
                     data.AccessAsOwner();
                   },
                   [&] { data.AccessRemotelyTwice(); }});
}

MODEL(AsymmetricLock, ExcludesWithProcessFence, SearchExhaustively(3)) {
  RaceOwnerWithRemoteThread(FenceKind::kProcess);
}

MODEL(AsymmetricLock, ExcludesWithFullFences, SearchExhaustively(3)) {
  RaceOwnerWithRemoteThread(FenceKind::kFull);
}

MODEL(AsymmetricLock, AdmitsOneOfThreeThreads, SampleExecutions(20'000)) {
  LockedData data(SelectFenceKind());
  const auto access_remotely = [&] { data.AccessRemotelyTwice(); };
  RunConcurrently({[&] {
                     for (int count = 0; count < 3; ++count) {
                       ChooseBool() ? data.AccessAsOwner()
                                    : data.AccessAndMarkAway();
                     }
                   },
                   access_remotely, access_remotely});
}

MODEL(AsymmetricLock, ClearingARequestAcquiresItsCause, SearchExhaustively(3)) {
  AsymmetricLock lock(FenceKind::kProcess);
  RunState run_state;
  RunConcurrently({[&] {
                     run_state.Cancel(Status::kCancelled);
                     lock.SetFlags(kRefreshRequested);
                   },
                   [&] {
                     if (!lock.HasAnyFlag(kRefreshRequested)) return;
                     lock.ClearFlags(kRefreshRequested);
                     Require(run_state.is_cancelled(),
                             "the cancellation is visible");
                   }});
}

}  // namespace
}  // namespace takeaway::model
