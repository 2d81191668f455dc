// A job: its callbacks, its reference count and the transitions of its
// JobState.
//
// Whichever thread claims a queued job runs it, so several queues and waiters
// may refer to one job. A job that has not ended keeps its executor open. A
// thread that queues or cancels a job therefore pins it in the same atomic
// operation: the job cannot end until that thread has finished with the
// executor, and unpins it.
#ifndef TAKEAWAY_CORE_EXECUTOR_JOB_H_
#define TAKEAWAY_CORE_EXECUTOR_JOB_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/base/compiler.h"
#include "core/base/intrusive_list.h"
#include "core/base/time.h"
#include "core/executor/child_list.h"
#include "core/executor/job_state.h"
#include "core/platform/fork_generation.h"
#include "core/sync/atomic.h"

// The handle by which callbacks know a Job. It is never defined.
struct tq_job;

namespace takeaway {

class CompletionQueue;
class ExecutorThread;

struct JobSpec {
  int64_t priority;
  int32_t (*run)(tq_job* job, void* user);
  void (*done)(int32_t result, void* user);
  void* user;
  CompletionQueue* completions;
};

// Its list links are for SuspendedJobs, and once it has been posted for its
// CompletionQueue.
class alignas(kCacheLineBytes) Job : public ListLinks<Job> {
 public:
  static constexpr uint16_t kNeverSuspended = UINT16_MAX;

  // Only JobCache constructs one, in slot `slot_index` of a slab.
  Job(uint16_t slot_index, const JobSpec& spec, JobState state,
      uint32_t reference_count)
      : state_(std::bit_cast<uint32_t>(state)),
        reference_count_(reference_count),
        slot_index_(slot_index),
        spec_(spec) {}
  ~Job() { delete[] message_.Load(kRelaxed); }

  static Job* FromHandle(const tq_job* handle) {
    return reinterpret_cast<Job*>(const_cast<tq_job*>(handle));
  }
  tq_job* handle() { return reinterpret_cast<tq_job*>(this); }
  bool is_inherited() const { return fork_generation_.is_inherited(); }
  const JobSpec& spec() const { return spec_; }
  uint16_t slot_index() const { return slot_index_; }
  JobState state() const {
    return std::bit_cast<JobState>(state_.Load(kAcquire));
  }
  bool has_ended() const { return state().stage == Stage::kEnded; }

  void Retain() { reference_count_.FetchAdd(1, kRelaxed); }
  void Release() {
    if (reference_count_.Load(kAcquire) == 1 ||
        reference_count_.FetchSub(1, kAcqRel) == 1) {
      Destroy();
    }
  }

  // ---- Any thread ----

  // Queued to running, if `epoch` is absent or matches. Returns the previous
  // state.
  std::optional<JobState> TryClaim(
      std::optional<uint32_t> epoch = std::nullopt);
  // If the job was parked, returns its new state: it is queued and pinned, and
  // the caller must schedule it.
  std::optional<JobState> Wake();
  // If the job was queued or parked and not yet cancelled, returns its previous
  // state: it is now queued and pinned, and the caller must see that it is
  // ended.
  std::optional<JobState> Cancel();
  void Unpin();

  // Returns false if the flag was already set.
  bool MarkInInbox();
  // Returns the previous state.
  JobState UnmarkInInbox();
  void SetChildrenAssigned(bool is_assigned);

  // Spins briefly, and returns true if the job has left the stage of
  // `observed`.
  bool SpinWhileUnchanged(JobState observed) const;
  // Both also return at `deadline`. The second returns once the job has ended,
  // or has been queued or parked, since `observed`.
  void WaitForEnd(TimePoint deadline);
  void WaitForChange(JobState observed, TimePoint deadline);

  // Empty until the job is ending, and then unless it has failed.
  const char* GetMessage() const;

  // ---- The thread that has claimed it ----

  // Running to parked or queued. Returns the new state, whose stage is still
  // kRunning if the job has been cancelled.
  JobState Suspend();
  // Running to queued, for a job that did not run after all. Returns the new
  // state.
  JobState Unclaim();
  void SetMessage(std::string_view message);
  // Fixes the result, and waits for the pins to go. With `has_callback` the
  // stage becomes kEnding.
  void BeginEnd(Status result, bool has_callback);
  // After BeginEnd. Any thread that has a reference may repeat it.
  void FinishEnd(Status result);

 private:
  template <typename Transition>
  JobState Update(Transition transition);
  void Destroy();

  // Every change is acq_rel, so each run, wake and cancel sees all the earlier
  // ones, and FinishEnd pairs with the acquire in state().
  Atomic<uint32_t> state_;
  // Each decrement pairs with the acquire before Destroy.
  Atomic<uint32_t> reference_count_;
  const ForkGeneration fork_generation_;
  const uint16_t slot_index_;

 public:
  // For the thread that has claimed the job: the worker whose SuspendedJobs
  // lists it.
  uint16_t suspended_index = kNeverSuspended;
  Job* next_in_inbox = nullptr;
  SharedChildList children;

 private:
  // The release in SetMessage pairs with the acquire in GetMessage.
  Atomic<char*> message_;
  // The first cache line ends after the priority. It has all that the inbox, an
  // outside waiter and the last release use.
  const JobSpec spec_;

 public:
  // When it was last queued. Relaxed, since a stale value costs only accuracy.
  Atomic<TimePoint> queued_time;
  // The thread on whose stack it is running, if any. The release in
  // PushFrame pairs with the acquires in WaitGraph, which reads that object.
  Atomic<ExecutorThread*> runner;
  Job* next_cancelled = nullptr;
  Job* next_sibling = nullptr;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_JOB_H_
