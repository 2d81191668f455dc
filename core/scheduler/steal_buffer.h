// The tasks that a worker has published. Any worker may take all of them.
//
// `state_` is a try-lock on `batch_`. Whoever has locked the worker's local
// queue fills the batch while the state is kEmpty, and stores kPublished. Any
// thread may then change kPublished to kClaimed, which gives it the batch until
// it stores kEmpty, having taken the tasks, or kPublished, having left them.
// The other fields are hints, by which a thief avoids a useless claim.
#ifndef TAKEAWAY_CORE_SCHEDULER_STEAL_BUFFER_H_
#define TAKEAWAY_CORE_SCHEDULER_STEAL_BUFFER_H_

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/base/compiler.h"
#include "core/base/time.h"
#include "core/containers/backlog.h"
#include "core/scheduler/ordering_policy.h"
#include "core/sync/atomic.h"
#include "core/sync/backoff.h"

namespace takeaway {

class alignas(kCacheLineBytes) StealBuffer {
 public:
  // Excludes the owner and other thieves while it lives. It converts to false
  // if there was nothing to claim.
  class Claim {
   public:
    explicit Claim(StealBuffer& buffer)
        : buffer_(buffer.TryClaim() ? &buffer : nullptr) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim() {
      if (buffer_ != nullptr) buffer_->ReleaseBatch();
    }

    explicit operator bool() const { return buffer_ != nullptr; }
    const StealBatch& batch() const { return buffer_->batch_; }
    // Ends the claim.
    StealBatch TakeBatch() {
      StealBatch batch = std::move(buffer_->batch_);
      std::exchange(buffer_, nullptr)->ReleaseBatch();
      return batch;
    }

   private:
    StealBuffer* buffer_;
  };

  // These need the lock on the worker's local queue. Publish needs an empty
  // buffer; Reclaim leaves one, and waits for a thief's claim to end.
  void Publish(StealBatch batch) {
    race_check_.RecordAccess();
    assert(batch_.tasks.empty());
    batch_ = std::move(batch);
    ReleaseBatch();
  }
  StealBatch Reclaim() {
    for (Backoff backoff; state_.Load(kAcquire) != kEmpty; backoff.Wait()) {
      if (Claim claim{*this}) return claim.TakeBatch();
    }
    return {};
  }
  void SetHint(PriorityHint hint) {
    best_rank_.Store(hint.best, kRelaxed);
    worst_rank_.Store(hint.worst, kRelaxed);
  }
  void SetRefreshTime(TimePoint now) { refresh_time_.Store(now, kRelaxed); }

  // Any thread. The hint outlives a steal, since the worker's next tasks are no
  // better than the stolen ones.
  bool has_batch() const { return state_.Load(kRelaxed) == kPublished; }
  size_t bytes() const { return bytes_.Load(kRelaxed); }
  PriorityHint hint() const {
    return {best_rank_.Load(kRelaxed), worst_rank_.Load(kRelaxed)};
  }
  TimePoint refresh_time() const { return refresh_time_.Load(kRelaxed); }

 private:
  enum State : uint32_t { kEmpty, kPublished, kClaimed };

  bool TryClaim() {
    uint32_t expected = kPublished;
    if (!has_batch() || !state_.CompareExchange(expected, kClaimed, kAcquire)) {
      return false;
    }
    race_check_.RecordAccess();
    return true;
  }

  void ReleaseBatch() {
    race_check_.RecordAccess();
    bytes_.Store(batch_.tasks.bytes(), kRelaxed);
    state_.Store(batch_.tasks.empty() ? kEmpty : kPublished, kRelease);
  }

  // The release in ReleaseBatch pairs with the acquires in TryClaim and
  // Reclaim.
  Atomic<uint32_t> state_{kEmpty};
  Atomic<Rank> best_rank_{PriorityHint::None().best};
  Atomic<Rank> worst_rank_{PriorityHint::None().worst};
  Atomic<TimePoint> refresh_time_;
  Atomic<size_t> bytes_{0};
  [[no_unique_address]] RaceCheck race_check_;
  StealBatch batch_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_STEAL_BUFFER_H_
