// The code that runs for every task, specialised for the task size and the push
// rule. Anything unusual is a tail call, so that these functions save no
// register.
#include <utility>

#include "core/scheduler/worker.h"

namespace takeaway {

template <PushRule kRule, typename Size>
struct Worker::TaskPaths {
  static Status Push(Worker& worker, const char* task) {
    LocalQueue* const queue = worker.slot_.TryLockFast(kPushRequests);
    if (queue == nullptr) return worker.PushSlow(task, 1);
    if (!queue->TryPush<kRule>(Size(worker.task_size_), task)) [[unlikely]] {
      return PushAndUnlock(worker, task, 1, *queue);
    }
    worker.slot_.UnlockFast();
    return Status::kOk;
  }

  static Status PushMany(Worker& worker, const char* tasks, size_t count) {
    LocalQueue* const queue = worker.slot_.TryLockFast(kPushRequests);
    if (queue == nullptr) return worker.PushSlow(tasks, count);
    return PushAndUnlock(worker, tasks, count, *queue);
  }

  [[gnu::noinline]] static Status PushAndUnlock(Worker& worker,
                                                const char* tasks, size_t count,
                                                LocalQueue& queue) {
    const bool is_pushed =
        queue.Push<kRule>(Size(worker.task_size_), tasks, count);
    worker.slot_.UnlockFast();
    return is_pushed ? Status::kOk : worker.FailPush();
  }

  static bool PushLocked(LocalQueue& queue, const char* tasks, size_t count) {
    return queue.Push<kRule>(Size(queue.task_size()), tasks, count);
  }

  static Status Next(Worker& worker, char* task) {
    if (!worker.is_executing_ && worker.TryTakeFromBatch<Size>(task))
        [[likely]] {
      return Status::kOk;
    }
    return worker.NextSlow(task);
  }

  static Status Take(Worker& worker, char* tasks, size_t max_count,
                     size_t& count, Duration timeout) {
    if (max_count == 1 && !worker.is_executing_ &&
        worker.TryTakeFromBatch<Size>(tasks)) {
      count = 1;
      return Status::kOk;
    }
    return worker.TakeSlow(tasks, max_count, count, timeout);
  }

  static void ExecuteTasks(Worker& worker, char* task, size_t /*max_count*/,
                           size_t /*count*/) {
    const auto execute = worker.config_.execute;
    void* const user = worker.config_.user;
    int64_t remaining = worker.budget_.remaining();
    do {
      execute(worker.handle(), task, user);
    } while (worker.TryTakeFromBatch<Size>(task, remaining));
  }

  static void ExecuteSpans(Worker& worker, char* tasks, size_t max_count,
                           size_t count) {
    do {
      worker.config_.execute_batch(worker.handle(), tasks, count,
                                   worker.config_.user);
      count = worker.TryTakeSpanFromBatch(tasks, max_count);
    } while (count != 0);
  }
};

Worker::Paths Worker::SelectPaths(const SchedulerConfig& config,
                                  PushRule rule) {
  return DispatchOnSize(config.format.size, [&]<typename Size>(Size /*size*/) {
    // Only the pushes depend on the rule, so the rest have one copy for each
    // size.
    using Common = TaskPaths<PushRule::kFront, Size>;
    const auto make_paths = [&]<typename Pushes>(Pushes /*pushes*/) -> Paths {
      return {.push = Pushes::Push,
              .push_many = Pushes::PushMany,
              .next = Common::Next,
              .take = Common::Take,
              .push_locked = Pushes::PushLocked,
              .execute = config.execute != nullptr ? Common::ExecuteTasks
                                                   : Common::ExecuteSpans};
    };
    switch (rule) {
      case PushRule::kFront:
        return make_paths(TaskPaths<PushRule::kFront, Size>());
      case PushRule::kBack:
        return make_paths(TaskPaths<PushRule::kBack, Size>());
      case PushRule::kByKey:
        return make_paths(TaskPaths<PushRule::kByKey, Size>());
      case PushRule::kByComparator:
        return make_paths(TaskPaths<PushRule::kByComparator, Size>());
    }
    std::unreachable();
  });
}

}  // namespace takeaway
