// A random acyclic graph of jobs that spawn, wait for, time out on and cancel
// each other on several threads. The schedule is not predictable, so the checks
// are invariants of each run, wait and result.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <deque>
#include <utility>
#include <vector>

#include "tests/stress/programs.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

constexpr size_t kMaxNodeCount = 40;
constexpr uint64_t kShortTimeout = 100 * kMicrosecond;

enum class Action : uint8_t {
  kYield,
  kWaitForChild,
  kCancelChild,  // after a wait with the step's timeout, if that can expire
  kWaitForEarlierRoot,
  // The rest can finish only if a spare thread is available.
  kParkUntilLeafEnds,
  kTimeOutOnEndlessChild,
};

struct Node;

struct Step {
  Action action;
  uint64_t timeout;
  Node* target = nullptr;
};

// A job. The plain fields that change are ordered only by the library, which
// ThreadSanitizer checks.
struct Node {
  int64_t priority = 0;
  tq_status_t outcome = TQ_OK;  // if it finishes its steps
  bool may_be_cancelled = false;
  std::vector<Step> steps;

  Job job;
  size_t next_step = 0;
  bool is_running = false;
  bool has_finished = false;
  tq_status_t result = TQ_PENDING;  // set by done
};

// The job of this thread's innermost wait: the only job that may start on it.
thread_local const Node* awaited_node = nullptr;

class WaitProgram {
 public:
  explicit WaitProgram(Choices& choices)
      : choices_(choices),
        thread_count_(1 + choices.NextBelow(3)),
        max_threads_(choices.NextOneIn(3) ? thread_count_ + choices.NextBelow(3)
                                          : 0),
        discards_(choices.NextOneIn(4)) {}

  void Run() {
    while (!choices_.empty() && nodes_.size() < kMaxNodeCount) {
      Node& root = GenerateNode();
      root.may_be_cancelled = choices_.NextOneIn(4);
      roots_.push_back(&root);
    }
    for (Node* root : roots_) EXPECT_TRUE(TrySpawn(*root));
    for (Node* root : roots_) {
      if (root->may_be_cancelled) tq_job_cancel(root->job);
    }
    if (discards_ && !roots_.empty()) WaitForNode(*roots_.front(), TQ_FOREVER);
    EXPECT_OK(
        tq_executor_shutdown(executor_, discards_ ? TQ_DISCARD : TQ_DRAIN));
    EXPECT_OK(tq_executor_join(executor_, TQ_FOREVER));

    const tq_executor_stats_t stats = executor_.GetStats();
    EXPECT_EQ(stats.queued + stats.running + stats.parked, 0U);
    EXPECT_EQ(live_thread_count_.load(), 0U);
    for (const Node& node : nodes_) {
      if (node.job != nullptr) EXPECT_STATUS(node.job.Wait(0), node.result);
    }
  }

 private:
  Node& GenerateNode() {
    constexpr std::array<uint64_t, 5> kTimeouts = {
        TQ_FOREVER, TQ_FOREVER, kLongTimeout, kShortTimeout, 0};
    Node& node = nodes_.emplace_back();
    node.priority = choices_.NextBelow(3);
    node.outcome = choices_.NextOneIn(4) ? TQ_FAILED : TQ_OK;
    const Action last_action = max_threads_ == 0
                                   ? Action::kTimeOutOnEndlessChild
                                   : Action::kWaitForEarlierRoot;
    for (uint32_t count = choices_.NextBelow(4);
         count > 0 && nodes_.size() < kMaxNodeCount; --count) {
      Step step = {.action = static_cast<Action>(
                       choices_.NextBelow(std::to_underlying(last_action) + 1)),
                   .timeout = kTimeouts[choices_.NextBelow(kTimeouts.size())]};
      if (step.action == Action::kWaitForChild ||
          step.action == Action::kCancelChild) {
        step.target = &GenerateNode();
        step.target->may_be_cancelled = step.action == Action::kCancelChild;
      } else if (step.action == Action::kWaitForEarlierRoot) {
        if (roots_.empty()) continue;
        step.target = roots_[choices_.NextBelow(roots_.size())];
      }
      node.steps.push_back(step);
    }
    return node;
  }

  bool IsAccepted(tq_status_t spawn_status) const {
    return EXPECT_STATUS(spawn_status, TQ_OK, discards_ ? TQ_CLOSED : TQ_OK) ==
           TQ_OK;
  }

  bool TrySpawn(Node& node) {
    tq_job_t* job = nullptr;
    const tq_status_t status = executor_.TrySpawn(
        {.run = [this, &node](tq_job_t* self) { return RunNode(node, self); },
         .done = [this,
                  &node](tq_status_t result) { RecordResult(node, result); },
         .priority = node.priority},
        &job);
    node.job = Job(job);
    return IsAccepted(status);
  }

  tq_status_t RunNode(Node& node, tq_job_t* self) {
    EXPECT_TRUE(awaited_node == nullptr || awaited_node == &node)
        << "an unrelated job ran on a waiter's stack";
    EXPECT_FALSE(std::exchange(node.is_running, true));
    EXPECT_FALSE(node.has_finished);
    bool parks = false;
    while (!parks && node.next_step < node.steps.size()) {
      parks = RunStep(node.steps[node.next_step++], self);
    }
    node.is_running = false;
    node.has_finished = !parks;
    return parks ? TQ_PENDING : node.outcome;
  }

  // Returns whether the job must now return TQ_PENDING.
  bool RunStep(const Step& step, tq_job_t* self) {
    switch (step.action) {
      case Action::kYield:
        tq_job_wake(self);
        return true;
      case Action::kParkUntilLeafEnds:
        return IsAccepted(executor_.TrySpawnWaker(self));
      case Action::kWaitForChild:
        if (TrySpawn(*step.target) &&
            !WaitForNode(*step.target, step.timeout)) {
          WaitForNode(*step.target, TQ_FOREVER);
        }
        break;
      case Action::kCancelChild:
        if (!TrySpawn(*step.target)) break;
        if (step.timeout <= kShortTimeout)
          WaitForNode(*step.target, step.timeout);
        tq_job_cancel(step.target->job);
        WaitForNode(*step.target, step.timeout);
        break;
      case Action::kWaitForEarlierRoot:
        WaitForNode(*step.target, step.timeout);
        break;
      case Action::kTimeOutOnEndlessChild:
        TimeOutOnEndlessChild();
        break;
    }
    return false;
  }

  // Returns false if the wait timed out.
  static bool WaitForNode(const Node& node, uint64_t timeout) {
    const Node* outer_node = std::exchange(awaited_node, &node);
    const uint64_t start = GetMonotonicTime();
    const tq_status_t status = node.job.Wait(timeout);
    awaited_node = outer_node;
    if (status == TQ_TIMED_OUT) {
      EXPECT_GE(GetMonotonicTime() - start, timeout);
      return false;
    }
    EXPECT_STATUS(status, node.result);
    return true;
  }

  void TimeOutOnEndlessChild() {
    tq_job_t* handle = nullptr;
    if (!IsAccepted(executor_.TrySpawn({.run = RunUntilCancelled}, &handle)))
      return;
    const Job child(handle);
    EXPECT_STATUS(child.Wait(kShortTimeout), TQ_TIMED_OUT,
                  discards_ ? TQ_CANCELLED : TQ_TIMED_OUT);
    tq_job_cancel(child);
    EXPECT_STATUS(child.Wait(), TQ_CANCELLED);
  }

  void RecordResult(Node& node, tq_status_t result) const {
    EXPECT_FALSE(node.is_running);
    EXPECT_STATUS(result, node.has_finished ? node.outcome : TQ_CANCELLED);
    EXPECT_TRUE(node.has_finished || node.may_be_cancelled || discards_);
    EXPECT_STATUS(std::exchange(node.result, result), TQ_PENDING);
  }

  static void CountThreadStart(uint32_t index, void* user) {
    auto& program = *static_cast<WaitProgram*>(user);
    const size_t count =
        program.live_thread_count_.fetch_add(1, std::memory_order_relaxed) + 1;
    EXPECT_LT(index, program.thread_count_);
    EXPECT_TRUE(program.max_threads_ == 0 || count <= program.max_threads_);
  }

  static void CountThreadStop(uint32_t /*index*/, void* user) {
    static_cast<WaitProgram*>(user)->live_thread_count_.fetch_sub(
        1, std::memory_order_relaxed);
  }

  Choices& choices_;
  const uint32_t thread_count_;
  const size_t max_threads_;
  const bool discards_;
  std::deque<Node> nodes_;
  // A job waits only for its children and for roots before its own, so the
  // graph has no cycle.
  std::vector<Node*> roots_;
  std::atomic<size_t> live_thread_count_ = 0;
  Executor executor_{{.threads = thread_count_,
                      .flags = TQ_KEEP_NICE,
                      .user = this,
                      .on_start = CountThreadStart,
                      .on_stop = CountThreadStop,
                      .max_threads = max_threads_}};
};

}  // namespace

void RunWaitProgram(Choices& choices) { WaitProgram(choices).Run(); }

}  // namespace takeaway::test
