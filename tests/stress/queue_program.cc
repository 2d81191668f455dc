// One thread drives polled workers, so the model knows at every call which
// tasks are queued, and which statuses and wake-ups are due.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "tests/stress/programs.h"
#include "tests/support/expect.h"
#include "tests/support/queue.h"

namespace takeaway::test {
namespace {

enum class State : uint8_t {
  kNeverCreated,
  kCreated,
  kRunning,
  kPending,
  kPaused
};

struct Worker {
  tq_worker_t* handle = nullptr;
  State state = State::kNeverCreated;
  bool woken = false;
  bool pushed = false;  // since it last asked or paused: its statistics may lag
};

class QueueProgram {
 public:
  explicit QueueProgram(Choices& choices)
      : choices_(choices),
        spec_(ChooseSpec()),
        workers_(spec_.workers),
        queue_(spec_) {}

  void Run() {
    while (!choices_.empty() && !testing::Test::HasFailure()) {
      Step();
      UpdateClosedState();
      CheckWakeUps();
    }
    discarding_ = true;
    queue_.Destroy();
    EXPECT_TRUE(queued_.empty());
  }

 private:
  QueueSpec ChooseSpec() {
    QueueSpec spec = {
        .workers = choices_.NextOneIn(2) ? 1 : 2 + choices_.NextBelow(5),
        .order = static_cast<Order>(choices_.NextBelow(kOrderCount)),

        .capacity = choices_.NextOneIn(4) ? 1 + choices_.NextBelow(256) : 0,
        .batch_size = choices_.NextOneIn(2) ? choices_.NextBelow(40) : 0,
        .compare =
            [this](const Task& a, const Task& b) {
              EXPECT_TRUE(queued_.contains(a.id) && queued_.contains(b.id));
              return (a.key > b.key ? 1 : 0) - (a.key < b.key ? 1 : 0);
            },
        .drop =
            [this](const Task& task) {
              EXPECT_TRUE(MustBeDropped(task));
              Remove(task);
            },
        .wake = [this](uint32_t index) { workers_.at(index).woken = true; }};
    if (choices_.NextOneIn(4)) spec.flags |= TQ_ONESHOT;
    if (choices_.NextOneIn(4)) spec.flags |= TQ_GROUPED;
    return spec;
  }

  void Step() {
    const uint32_t index = choices_.NextBelow(workers_.size());
    Worker& worker = workers_[index];
    const uint32_t choice = choices_.NextBelow(64);
    if (choice < 6) return Send(nullptr);
    if (choice < 12) return UseEnqueuer(index);
    if (choice < 14) return WaitIdle();
    if (choice < 15) return InterruptQueue();
    if (choice < 16) return CheckStats();
    if (worker.handle == nullptr) return CreateWorker(index);
    if (choice < 30) return Push(worker);
    if (choice < 56) return Take(worker);
    if (choice < 60) {
      for (uint32_t n = choices_.NextBelow(256); n > 0; --n) Take(worker);
      return;
    }
    worker.state = State::kPaused;
    worker.pushed = false;
    if (choice < 62) return tq_worker_pause(worker.handle);
    tq_worker_destroy(std::exchange(worker.handle, nullptr));
  }

  void CreateWorker(uint32_t index) {
    Worker& worker = workers_[index];
    if (WasOpen(tq_worker_create(queue_, index, &worker.handle))) {
      worker.state = State::kCreated;
    }
  }

  // New tasks, entered in the model ahead of the call, which may compare them.
  std::vector<Task> GenerateTasks() {
    const uint32_t count =
        choices_.NextOneIn(4) ? 1 + choices_.NextBelow(256) : 1;
    std::vector<Task> tasks = MakeTasks(count, next_id_);
    next_id_ += count;
    const uint32_t shift = choices_.NextBelow(64);
    const uint64_t base =
        choices_.NextOneIn(2) ? Hash(choices_.NextBelow(3)) : 0;
    for (Task& task : tasks) {
      task.key = base + (task.key >> shift);
      queued_.emplace(task.id, task.key);
      keys_.insert(task.key);
    }
    return tasks;
  }

  void CheckAcceptance(tq_status_t status, Tasks tasks, bool must_refuse) {
    if (status == TQ_OK) {
      EXPECT_FALSE(must_refuse || is_closed_);
      may_be_closed_ = false;
      return;
    }
    if (status == TQ_CLOSED) {
      EXPECT_TRUE(must_refuse || may_be_closed_);
    }
    for (const Task& task : tasks) Remove(task);
  }

  void Send(tq_enqueuer_t* enqueuer) {
    const bool idle = queued_.empty() && !HasWorkerInState(State::kRunning);
    const std::vector<Task> tasks = GenerateTasks();
    const tq_status_t status = enqueuer == nullptr
                                   ? queue_.Submit(tasks, 0)
                                   : queue_.Enqueue(enqueuer, tasks, 0);
    if (spec_.capacity != 0 && tasks.size() > spec_.capacity) {
      EXPECT_STATUS(status, TQ_INVALID, TQ_CLOSED);
    } else {
      EXPECT_STATUS(status, TQ_OK, TQ_CLOSED,
                    spec_.capacity == 0 || idle ? TQ_OK : TQ_FULL);
    }
    CheckAcceptance(status, tasks, draining_ || discarding_);
  }

  void UseEnqueuer(uint32_t index) {
    tq_enqueuer_t*& enqueuer = enqueuers_[index % enqueuers_.size()];
    if (enqueuer == nullptr) {
      const uint32_t worker = choices_.NextOneIn(2) ? index : TQ_ANY_WORKER;
      EXPECT_STATUS(
          tq_enqueuer_create(queue_, worker, &enqueuer),
          may_be_closed_ || draining_ || discarding_ ? TQ_CLOSED : TQ_OK);
    } else if (choices_.NextOneIn(4)) {
      tq_enqueuer_destroy(std::exchange(enqueuer, nullptr));
    } else {
      Send(enqueuer);
    }
  }

  void Push(Worker& worker) {
    worker.pushed = true;
    const std::vector<Task> tasks = GenerateTasks();
    const tq_status_t status = tasks.size() == 1
                                   ? queue_.Push(worker.handle, tasks[0])
                                   : queue_.PushMany(worker.handle, tasks);
    CheckAcceptance(EXPECT_STATUS(status, TQ_OK, TQ_CLOSED), tasks,
                    discarding_);
  }

  void Take(Worker& worker) {
    std::array<Task, 20> buffer;
    std::span<Task> output(buffer.data(), 1 + ++takes_ % buffer.size());
    worker.woken = worker.pushed = false;
    const tq_status_t status = EXPECT_STATUS(
        queue_.Take(worker.handle, output, 0), TQ_OK, TQ_PENDING, TQ_CLOSED);
    worker.state = status == TQ_OK        ? State::kRunning
                   : status == TQ_PENDING ? State::kPending
                                          : State::kPaused;
    for (const Task& task : output) CheckAndRemove(task, output.front());
    if (IsSorted()) {
      EXPECT_TRUE(std::ranges::is_sorted(output, std::greater(), &Task::key));
    }
    UpdateClosedState();
    if (status == TQ_CLOSED) {
      EXPECT_TRUE(may_be_closed_ || discarding_);
      is_closed_ = true;
    } else {
      EXPECT_FALSE(is_closed_ || discarding_);
    }
  }

  void CheckAndRemove(const Task& task, const Task& first_of_span) {
    EXPECT_FALSE(MustBeDropped(task));
    if ((spec_.flags & TQ_GROUPED) != 0) {
      EXPECT_EQ(task.group, first_of_span.group);
    }
    if (IsSorted() && workers_.size() == 1 && !keys_.empty()) {
      EXPECT_EQ(task.key, *keys_.rbegin());
    }
    Remove(task);
  }

  void WaitIdle() {
    if (discarding_) return;
    const bool idle = queued_.empty() && !HasWorkerInState(State::kRunning);
    const tq_status_t report = close_reported_ ? TQ_CLOSED : reason_;
    EXPECT_STATUS(tq_queue_wait_idle(queue_, 0), idle ? report : TQ_TIMED_OUT);
    if (!idle) return;
    close_reported_ = may_be_closed_;
    reason_ = TQ_OK;
    cutoff_.reset();
  }

  // Cancel, cutoff or shutdown.
  void InterruptQueue() {
    const uint32_t choice = choices_.NextBelow(16);
    if (choice == 0) {
      discarding_ = true;
      EXPECT_OK(tq_queue_shutdown(queue_, TQ_DISCARD));
    } else if (choice < 3) {
      draining_ = true;
      EXPECT_OK(tq_queue_shutdown(queue_, TQ_DRAIN));
    } else if (choice < 6) {
      const auto reason = static_cast<tq_status_t>(100 + choice);
      if (WasOpen(tq_queue_cancel(queue_, reason)) && reason_ == TQ_OK) {
        reason_ = reason;
      }
    } else if (spec_.order == Order::kKey) {
      const uint64_t bound = Hash(choice) >> choices_.NextBelow(64);
      if (WasOpen(tq_queue_set_cutoff(queue_, &bound))) {
        cutoff_ = std::max(cutoff_.value_or(0), bound);
      }
    }
  }

  void CheckStats() {
    EXPECT_OK(choices_.NextOneIn(2) ? tq_queue_timeline_start(queue_, 4)
                                    : tq_queue_timeline_stop(queue_));
    if (HasWorkerInState(State::kRunning) ||
        std::ranges::any_of(workers_, &Worker::pushed))
      return;
    const tq_stats_t stats = queue_.GetStats();
    EXPECT_EQ(stats.queued, queued_.size());
    EXPECT_EQ(stats.run, queue_.tracker().ran());
    EXPECT_EQ(stats.dropped, queue_.tracker().dropped());
  }

  // Whether a drain waits for a worker that has yet to ask is left open.
  void UpdateClosedState() {
    if (!queued_.empty() || HasWorkerInState(State::kRunning)) return;
    const bool exhausted = (spec_.flags & TQ_ONESHOT) != 0 &&
                           !HasWorkerInState(State::kNeverCreated) &&
                           !HasWorkerInState(State::kCreated) &&
                           enqueuers_ == decltype(enqueuers_){};
    may_be_closed_ |= exhausted || draining_;
    is_closed_ |=
        exhausted || (draining_ && !HasWorkerInState(State::kCreated));
  }

  void CheckWakeUps() const {
    int sleeping = 0;
    int woken = 0;
    for (const Worker& worker : workers_) {
      if (worker.state == State::kPending) ++(worker.woken ? woken : sleeping);
    }
    if (is_closed_ || discarding_) {
      EXPECT_EQ(sleeping, 0);
    }
    EXPECT_FALSE(!queued_.empty() && sleeping > 0 && woken == 0)
        << "tasks are queued, and no pending worker has been woken";
  }

  bool WasOpen(tq_status_t status) const {
    return EXPECT_STATUS(status, TQ_OK,
                         may_be_closed_ || discarding_ ? TQ_CLOSED : TQ_OK) ==
           TQ_OK;
  }

  bool HasWorkerInState(State state) const {
    return std::ranges::count(workers_, state, &Worker::state) > 0;
  }

  bool IsSorted() const {
    return HasPriorities(spec_.order) && (spec_.flags & TQ_GROUPED) == 0;
  }

  bool MustBeDropped(const Task& task) const {
    return discarding_ || reason_ != TQ_OK || (cutoff_ && task.key <= *cutoff_);
  }

  void Remove(const Task& task) {
    const auto entry = queued_.extract(task.id);
    ASSERT_TRUE(entry && entry.mapped() == task.key) << "task " << task.id;
    keys_.erase(keys_.find(task.key));
  }

  Choices& choices_;
  QueueSpec spec_;
  std::vector<Worker> workers_;
  std::array<tq_enqueuer_t*, 2> enqueuers_ = {};
  std::map<uint32_t, uint64_t> queued_;  // id to key
  std::multiset<uint64_t> keys_;
  uint32_t next_id_ = 0;
  uint32_t takes_ = 0;
  tq_status_t reason_ = TQ_OK;
  std::optional<uint64_t> cutoff_;
  bool draining_ = false;
  bool discarding_ = false;
  bool may_be_closed_ = false;
  bool is_closed_ = false;
  bool close_reported_ = false;
  Queue queue_;
};

}  // namespace

void RunQueueProgram(Choices& choices) { QueueProgram(choices).Run(); }

}  // namespace takeaway::test
