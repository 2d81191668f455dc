#include "core/executor/spare_threads.h"

#include <memory>
#include <utility>

#include "core/base/allocation.h"
#include "core/platform/clock.h"

namespace takeaway {

SpareThreads::~SpareThreads() {
  WaitUntilNone(kNoDeadline);
  if (const ThreadHandle thread = last_exited_.Load(kRelaxed);
      thread != kNoThread)
    JoinThread(thread);
}

bool SpareThreads::IsFull() const {
  FullFence();
  return count_.Load(kRelaxed) == max_count_;
}

Status SpareThreads::Start(uint32_t index, std::function<void()> body) {
  uint32_t count = count_.Load(kRelaxed);
  do {
    if (count == max_count_) return Status::kFull;
  } while (!count_.CompareExchange(count, count + 1, kRelaxed));

  live_count_.FetchAdd(1, kRelaxed);
  Launch* const launch =
      TryMakeUnique<Launch>(this, index, std::move(body)).release();
  if (launch != nullptr && StartThread(options_, RunThread, launch))
    return Status::kOk;
  delete launch;
  count_.FetchSub(1, kRelaxed);
  ReleaseLiveCount();
  return Status::kSystem;
}

void* SpareThreads::RunThread(void* launch) {
  std::unique_ptr<Launch> owned(static_cast<Launch*>(launch));
  SpareThreads& self = *owned->owner;
  // The executor's first threads have reported any refusal, and a job is
  // waiting for this one.
  std::ignore = ConfigureCurrentThread(self.options_, owned->index);
  owned->body();
  owned.reset();
  // Acq_rel, so that the next thread to exit may use the handle.
  const ThreadHandle previous =
      self.last_exited_.Exchange(GetCurrentThread(), kAcqRel);
  if (previous != kNoThread) JoinThread(previous);
  self.count_.FetchSub(1, kRelaxed);
  FullFence();
  self.on_thread_exit_();
  self.ReleaseLiveCount();
  return nullptr;
}

// The object may be destroyed as soon as the count is zero.
void SpareThreads::ReleaseLiveCount() {
  if (live_count_.FetchSub(1, kRelease) == 1) FutexWakeAll(&live_count_);
}

bool SpareThreads::WaitUntilNone(TimePoint deadline) const {
  while (const uint32_t count = live_count_.Load(kAcquire)) {
    if (HasPassed(deadline)) return false;
    FutexWait(live_count_, count, deadline);
  }
  return true;
}

}  // namespace takeaway
