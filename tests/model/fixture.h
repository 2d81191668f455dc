// A whole scheduler, with a record of what happened to each task.
#ifndef TAKEAWAY_TESTS_MODEL_FIXTURE_H_
#define TAKEAWAY_TESTS_MODEL_FIXTURE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include "core/scheduler/scheduler.h"
#include "tests/model/checker/checker.h"

namespace takeaway::model {

using Enqueuer = Submitter::Enqueuer;

struct Task {
  char* bytes() { return reinterpret_cast<char*>(this); }

  uint32_t key;
  uint32_t id;
};

inline uint32_t ChooseWorkerCount() { return 2 + ChooseBelow(2); }
// Zero, which polls, or a few clock readings.
inline Duration ChooseShortTimeout() { return ChooseBool() ? 20ns : 0ns; }

// Any of the four orderings, sometimes with grouping.
SchedulerConfig ChooseConfig(uint32_t worker_count);
SchedulerConfig ChooseOneShotConfig(uint32_t worker_count);

class Fixture {
 public:
  static constexpr uint32_t kMaxTaskCount = 16;
  using Body = std::function<void(Worker& worker, uint32_t id)>;

  // Sets the callbacks of `config`. With `uses_spans`, a task must not wait for
  // another that may be in its span.
  explicit Fixture(
      SchedulerConfig config, Body body = [](Worker&, uint32_t) {},
      bool uses_spans = false);
  // Destroys the scheduler, and calls RequireAllTasksEnded.
  ~Fixture();

  Scheduler& scheduler() { return *scheduler_; }
  void DestroyScheduler() { scheduler_.reset(); }

  Status Submit(uint32_t id, Enqueuer* enqueuer = nullptr);
  Status Push(Worker& worker, uint32_t id);
  // Pushes the children of `id` in a binary tree of `task_count` tasks.
  void PushChildren(Worker& worker, uint32_t id, uint32_t task_count);
  // Pushes a task that has the lowest priority and no record.
  void PushUntracked(Worker& worker);
  void Start();
  Enqueuer& CreateEnqueuer(uint32_t preferred_worker = ChooseBool() ? kAnyWorker
                                                                    : 0);
  void DestroyEnqueuer(Enqueuer& enqueuer);
  Worker& AttachWorker(uint32_t index);

  // Takes one task and runs it. Returns the status of the take.
  Status RunOneTask(Worker& worker, Duration timeout);
  // Runs tasks with blocking, timed or polling takes, and detaches `worker`.
  void RunUntilClosed(Worker& worker);
  // Calls `body` while two other threads call RunUntilClosed.
  void RunWithTwoWorkers(absl::FunctionRef<void()> body);

  // Requires that each accepted task has run or been dropped exactly once, and
  // that its end happens before this call.
  void RequireAllTasksEnded(CallSite site = {});
  uint32_t run_count() const { return run_count_; }
  uint32_t drop_count() const { return drop_count_; }

 private:
  struct TaskRecord {
    Task task = {};
    RaceCheck payload;  // written by the producer, and then by the consumer
    bool is_accepted = false;
    int end_count = 0;
  };

  Task& PrepareTask(uint32_t id);
  Status RecordAdmission(uint32_t id, Status status);
  void RunTask(Worker& worker, const Task& task);
  void EndTask(const Task& task);

  const Body body_;
  std::array<TaskRecord, kMaxTaskCount> records_;
  std::array<AutoResetEvent, 3> wake_events_;
  Task untracked_task_ = {};
  uint32_t run_count_ = 0;
  uint32_t drop_count_ = 0;
  std::unique_ptr<Scheduler> scheduler_;
};

// Task 0 is the root of a binary tree of `task_count` tasks.
class TreeFixture : public Fixture {
 public:
  TreeFixture(const SchedulerConfig& config, uint32_t task_count)
      : Fixture(
            config,
            [this, task_count](Worker& worker, uint32_t id) {
              PushChildren(worker, id, task_count);
            },
            /*uses_spans=*/ChooseBool()) {}
};

inline void RequireOk(Status status, CallSite site = {}) {
  Require(status == Status::kOk, "the call returns kOk", site);
}

template <typename T>
T RequireValue(std::expected<T, Status> result, CallSite site = {}) {
  Require(result.has_value(), "the call returns a value", site);
  return std::move(*result);
}

}  // namespace takeaway::model

#endif  // TAKEAWAY_TESTS_MODEL_FIXTURE_H_
