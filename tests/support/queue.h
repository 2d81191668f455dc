// A tq_queue_t of Tasks with lambdas for callbacks. Tasks that pass through its
// methods enter a TaskTracker, so every test that uses it checks "exactly
// once".
#ifndef TESTS_SUPPORT_QUEUE_H_
#define TESTS_SUPPORT_QUEUE_H_

#include <cstdint>
#include <functional>
#include <source_location>
#include <span>
#include <vector>

#include "takeaway.h"
#include "tests/support/task.h"

namespace takeaway::test {

// kKey and kCompare both run the greatest Task::key first.
enum class Order : uint8_t { kNewest, kOldest, kKey, kCompare };
inline constexpr int kOrderCount = 4;

inline bool HasPriorities(Order order) { return order >= Order::kKey; }

struct QueueSpec {
  uint32_t workers = 1;
  Order order = Order::kNewest;
  uint32_t flags = 0;
  size_t capacity = 0;
  uint32_t batch_size = 0;
  bool spans = false;  // execute_batch in place of execute
  const char* name = nullptr;
  size_t stack_size = 0;
  // All optional. on_span sees a whole span before execute sees its tasks.
  std::function<void(Tasks)> on_span;
  std::function<void(tq_worker_t*, const Task&)> execute;
  std::function<int(const Task&, const Task&)> compare;
  std::function<void(const Task&)> drop;
  std::function<void(uint32_t)> wake;
  std::function<void(uint32_t)> on_start;
  std::function<void(uint32_t)> on_stop;
};

class Queue {
 public:
  struct NotYetCreated {};

  explicit Queue(QueueSpec spec);
  Queue(QueueSpec spec, NotYetCreated);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { Destroy(); }

  // NOLINTNEXTLINE(google-explicit-constructor): stands in for the handle.
  operator tq_queue_t*() const { return queue_; }
  const TaskTracker& tracker() const { return tracker_; }

  tq_status_t Create(tq_error_t* error);
  void Destroy();

  tq_status_t Submit(Tasks tasks, uint64_t timeout = TQ_FOREVER);
  tq_status_t Submit(const Task& task, uint64_t timeout = TQ_FOREVER);
  tq_status_t Enqueue(tq_enqueuer_t* enqueuer, Tasks tasks,
                      uint64_t timeout = TQ_FOREVER);
  tq_status_t Push(tq_worker_t* worker, const Task& task);
  tq_status_t PushMany(tq_worker_t* worker, Tasks tasks);
  tq_status_t Next(tq_worker_t* worker, Task& task);
  // Narrows `output` to the tasks taken.
  tq_status_t Take(tq_worker_t* worker, std::span<Task>& output,
                   uint64_t timeout);
  // Takes one task without waiting.
  tq_status_t Poll(tq_worker_t* worker, Task& task);

  // The rest expect success.
  // Pushes the children of `task` in a binary tree of the ids below `size`.
  void PushChildren(tq_worker_t* worker, const Task& task, uint32_t size);
  // Polls until TQ_PENDING or TQ_CLOSED.
  std::vector<Task> PollAll(tq_worker_t* worker);
  void DrainAndJoin(
      std::source_location location = std::source_location::current());
  tq_worker_t* CreateWorker(uint32_t index);
  tq_enqueuer_t* CreateEnqueuer(uint32_t worker = TQ_ANY_WORKER);
  tq_stats_t GetStats(uint32_t worker = TQ_ALL_WORKERS) const;

 private:
  tq_config_t MakeConfig();
  void Execute(tq_worker_t* worker, Tasks tasks);
  tq_status_t RecordIfOk(tq_status_t status, TaskTracker::Event event,
                         Tasks tasks);

  TaskTracker tracker_;
  QueueSpec spec_;
  tq_queue_t* queue_ = nullptr;
};

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_QUEUE_H_
