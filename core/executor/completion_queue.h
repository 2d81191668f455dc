// Carries ended jobs to an event loop, whose calls never wait for an executor
// thread.
//
// An executor thread pushes the job on `posted_` and then sets the event,
// unless kEventIsSet says that another has done so since the last dispatch.
// Dispatch resets the event and then takes the whole stack, with the flag. So a
// job that Dispatch misses was pushed after the reset, and the event is set
// again. A thread that sets the event late, after its job was taken, causes one
// dispatch that finds nothing.
#ifndef TAKEAWAY_CORE_EXECUTOR_COMPLETION_QUEUE_H_
#define TAKEAWAY_CORE_EXECUTOR_COMPLETION_QUEUE_H_

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>

#include "core/executor/job_stack.h"
#include "core/platform/pollable_event.h"
#include "core/sync/mutex.h"

namespace takeaway {

// Thread-safe.
class CompletionQueue {
 public:
  // The error is kNoMemory or kSystem.
  static std::expected<std::unique_ptr<CompletionQueue>, Status> Create();
  explicit CompletionQueue(PollableEvent event) : event_(std::move(event)) {}

  bool is_inherited() const { return fork_generation_.is_inherited(); }
  int descriptor() const { return event_.descriptor(); }

  // Each AddExpected is followed by one RemoveExpected or one Post.
  void AddExpected() { counts_.FetchAdd(kOneExpected, kRelaxed); }
  void RemoveExpected() { counts_.FetchSub(kOneExpected, kRelaxed); }
  // For a job that is ending.
  void Post(Job& job);

  // As tq_completions_dispatch.
  size_t Dispatch(size_t max_count);
  // Dispatches the rest. Returns false, having set the last error, if it may
  // not be destroyed yet.
  bool Close();

 private:
  using Stack = JobStack<&Job::next>;

  static constexpr uintptr_t kEventIsSet = 1;
  static constexpr uint64_t kOnePosting = 1;
  static constexpr uint64_t kOneExpected = uint64_t{1} << 20;

  const ForkGeneration fork_generation_;
  const PollableEvent event_;
  // The jobs that have yet to be posted, and the threads that are inside Post.
  // The release that ends a Post pairs with the acquire in Close.
  Atomic<uint64_t> counts_{0};
  Stack posted_;  // each job in it or in `ready_` has a reference

  Mutex dispatch_mutex_;  // Post never locks it
  IntrusiveList<Job> ready_ ABSL_GUARDED_BY(dispatch_mutex_);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_COMPLETION_QUEUE_H_
