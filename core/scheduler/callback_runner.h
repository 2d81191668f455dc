// Calls a scheduler's user callbacks, and turns their exceptions into a failure
// of the current run. The caller must hold no lock.
#ifndef TAKEAWAY_CORE_SCHEDULER_CALLBACK_RUNNER_H_
#define TAKEAWAY_CORE_SCHEDULER_CALLBACK_RUNNER_H_

#include <cstddef>
#include <cstdint>

#include "core/containers/chunk_pool.h"
#include "core/scheduler/callback_scope.h"
#include "core/scheduler/config.h"
#include "core/scheduler/drop_list.h"
#include "core/scheduler/run_state.h"

namespace takeaway {

class CallbackRunner {
 public:
  CallbackRunner(const SchedulerConfig& config, RunState& run_state,
                 ChunkPool& pool)
      : config_(config), run_state_(run_state), pool_(pool) {}

  // Marks the calling thread as inside this scheduler's callbacks.
  CallbackScope EnterScope(void* context = nullptr) const {
    return CallbackScope(this, context);
  }
  // Returns null outside this scheduler's callbacks.
  const CallbackScope* FindScope() const { return CallbackScope::Find(this); }

  template <typename Callback>
  void Invoke(Callback callback) const {
    try {
      callback();
    } catch (...) {
      run_state_.RecordFailure(Status::kFailed, DescribeCurrentException());
    }
  }

  // `hook` may be null.
  void CallHook(void (*hook)(uint32_t index, void* user), uint32_t index) const;
  void CallWake(uint32_t worker_index) const;
  // Empties `drop_list`, and returns the number of tasks.
  size_t CallDrop(DropList& drop_list) const;

 private:
  const SchedulerConfig& config_;
  RunState& run_state_;
  ChunkPool& pool_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SCHEDULER_CALLBACK_RUNNER_H_
