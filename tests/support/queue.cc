#include "tests/support/queue.h"

#include <cstddef>
#include <stdexcept>
#include <utility>

#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

Queue& AsQueue(void* user) { return *static_cast<Queue*>(user); }
const Task& AsTask(const void* task) { return *static_cast<const Task*>(task); }

}  // namespace

Queue::Queue(QueueSpec spec) : Queue(std::move(spec), NotYetCreated()) {
  tq_error_t error;
  if (Create(&error) != TQ_OK) throw std::runtime_error(error.message);
}

Queue::Queue(QueueSpec spec, NotYetCreated) : spec_(std::move(spec)) {}

tq_config_t Queue::MakeConfig() {
  tq_config_t config = {.struct_size = sizeof config,
                        .task_size = sizeof(Task),
                        .capacity = spec_.capacity,
                        .workers = spec_.workers,
                        .batch_size = spec_.batch_size,
                        .flags = spec_.flags,
                        .user = this,
                        .name = spec_.name,
                        .stack_size = spec_.stack_size};
  if (spec_.order == Order::kOldest) config.flags |= TQ_FIFO;
  if (spec_.order == Order::kKey) {
    config.key_type = TQ_KEY_U64;
    config.key_offset = offsetof(Task, key);
  }
  if (spec_.order == Order::kCompare) {
    config.compare = [](const void* a, const void* b, void* user) {
      const auto& compare = AsQueue(user).spec_.compare;
      if (compare) return compare(AsTask(a), AsTask(b));
      if (AsTask(a).key == AsTask(b).key) return 0;
      return AsTask(a).key > AsTask(b).key ? 1 : -1;
    };
  }
  if ((spec_.flags & TQ_GROUPED) != 0) {
    config.group_offset = offsetof(Task, group);
  }
  if (spec_.spans) {
    config.execute_batch = [](tq_worker_t* worker, void* tasks, size_t count,
                              void* user) {
      AsQueue(user).Execute(worker, {&AsTask(tasks), count});
    };
  } else {
    config.execute = [](tq_worker_t* worker, void* task, void* user) {
      AsQueue(user).Execute(worker, {&AsTask(task), 1});
    };
  }
  config.drop = [](void* task, void* user) {
    Queue& queue = AsQueue(user);
    queue.tracker_.Record(TaskTracker::kDropped, {&AsTask(task), 1});
    if (queue.spec_.drop) queue.spec_.drop(AsTask(task));
  };
  if (spec_.wake) {
    config.wake = [](uint32_t i, void* user) { AsQueue(user).spec_.wake(i); };
  }
  if (spec_.on_start) {
    config.on_start = [](uint32_t index, void* user) {
      AsQueue(user).spec_.on_start(index);
    };
  }
  if (spec_.on_stop) {
    config.on_stop = [](uint32_t index, void* user) {
      AsQueue(user).spec_.on_stop(index);
    };
  }
  return config;
}

void Queue::Execute(tq_worker_t* worker, Tasks tasks) {
  tracker_.Record(TaskTracker::kRan, tasks);
  if (spec_.on_span) spec_.on_span(tasks);
  if (!spec_.execute) return;
  for (const Task& task : tasks) spec_.execute(worker, task);
}

tq_status_t Queue::Create(tq_error_t* error) {
  const tq_config_t config = MakeConfig();
  return tq_queue_create(&config, &queue_, error);
}

void Queue::Destroy() {
  if (queue_ == nullptr) return;
  EXPECT_OK(tq_queue_destroy(queue_));
  queue_ = nullptr;
  tracker_.ExpectEachTaskEndedOnce();
}

tq_status_t Queue::RecordIfOk(tq_status_t status, TaskTracker::Event event,
                              Tasks tasks) {
  if (status == TQ_OK) tracker_.Record(event, tasks);
  return status;
}

tq_status_t Queue::Submit(Tasks tasks, uint64_t timeout) {
  return RecordIfOk(
      tq_queue_submit(queue_, tasks.data(), tasks.size(), timeout),
      TaskTracker::kAccepted, tasks);
}

tq_status_t Queue::Submit(const Task& task, uint64_t timeout) {
  return Submit({&task, 1}, timeout);
}

tq_status_t Queue::Enqueue(tq_enqueuer_t* enqueuer, Tasks tasks,
                           uint64_t timeout) {
  return RecordIfOk(
      tq_enqueuer_push(enqueuer, tasks.data(), tasks.size(), timeout),
      TaskTracker::kAccepted, tasks);
}

tq_status_t Queue::Push(tq_worker_t* worker, const Task& task) {
  return RecordIfOk(tq_worker_push(worker, &task), TaskTracker::kAccepted,
                    {&task, 1});
}

tq_status_t Queue::PushMany(tq_worker_t* worker, Tasks tasks) {
  return RecordIfOk(tq_worker_push_many(worker, tasks.data(), tasks.size()),
                    TaskTracker::kAccepted, tasks);
}

tq_status_t Queue::Next(tq_worker_t* worker, Task& task) {
  return RecordIfOk(tq_worker_next(worker, &task), TaskTracker::kRan,
                    {&task, 1});
}

tq_status_t Queue::Take(tq_worker_t* worker, std::span<Task>& output,
                        uint64_t timeout) {
  size_t count = 0;
  const tq_status_t status =
      tq_worker_take(worker, output.data(), output.size(), &count, timeout);
  if (count > output.size() || (count > 0) != (status == TQ_OK)) {
    throw std::logic_error("take's count contradicts its status or its max");
  }
  output = output.first(count);
  return RecordIfOk(status, TaskTracker::kRan, output);
}

tq_status_t Queue::Poll(tq_worker_t* worker, Task& task) {
  std::span<Task> output(&task, 1);
  return Take(worker, output, 0);
}

void Queue::PushChildren(tq_worker_t* worker, const Task& task, uint32_t size) {
  for (const uint32_t child : {2 * task.id + 1, 2 * task.id + 2}) {
    if (child < size) EXPECT_OK(Push(worker, MakeTask(child)));
  }
}

std::vector<Task> Queue::PollAll(tq_worker_t* worker) {
  std::vector<Task> tasks;
  Task task;
  while (EXPECT_STATUS(Poll(worker, task), TQ_OK, TQ_PENDING, TQ_CLOSED) ==
         TQ_OK) {
    tasks.push_back(task);
  }
  return tasks;
}

void Queue::DrainAndJoin(std::source_location location) {
  const WaitScope scope("the queue to drain", location);
  EXPECT_OK(tq_queue_shutdown(queue_, TQ_DRAIN));
  EXPECT_OK(tq_queue_join(queue_, TQ_FOREVER));
}

tq_worker_t* Queue::CreateWorker(uint32_t index) {
  tq_worker_t* worker = nullptr;
  EXPECT_OK(tq_worker_create(queue_, index, &worker));
  return worker;
}

tq_enqueuer_t* Queue::CreateEnqueuer(uint32_t worker) {
  tq_enqueuer_t* enqueuer = nullptr;
  EXPECT_OK(tq_enqueuer_create(queue_, worker, &enqueuer));
  return enqueuer;
}

tq_stats_t Queue::GetStats(uint32_t worker) const {
  tq_stats_t stats = {.struct_size = sizeof stats};
  EXPECT_OK(tq_queue_stats(queue_, worker, &stats));
  return stats;
}

}  // namespace takeaway::test
