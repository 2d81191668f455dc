#include "tests/model/fixture.h"

#include <cstddef>
#include <span>
#include <utility>

namespace takeaway::model {
namespace {

constexpr uint32_t kKeyCount = 4;
constexpr uint32_t kUntrackedId = UINT32_MAX;

}  // namespace

SchedulerConfig ChooseConfig(uint32_t worker_count) {
  SchedulerConfig config;
  config.worker_count = worker_count;
  config.format.size = sizeof(Task);
  config.format.ordering = static_cast<Ordering>(ChooseBelow(4));
  config.format.key = Key(KeyType::kU32, offsetof(Task, key), true);
  config.format.comparator.compare = [](const void* a, const void* b, void*) {
    return static_cast<int>(static_cast<const Task*>(a)->key -
                            static_cast<const Task*>(b)->key);
  };
  config.format.comparator.lowest_first = true;
  if (ChooseBelow(4) == 0) config.group_offset = 0;
  return config;
}

SchedulerConfig ChooseOneShotConfig(uint32_t worker_count) {
  SchedulerConfig config = ChooseConfig(worker_count);
  config.is_oneshot = true;
  return config;
}

Fixture::Fixture(SchedulerConfig config, Body body, bool uses_spans)
    : body_(std::move(body)) {
  config.user = this;
  if (uses_spans) {
    config.execute_batch = [](tq_worker* worker, void* tasks, size_t count,
                              void* fixture) {
      for (const Task& task : std::span(static_cast<Task*>(tasks), count)) {
        static_cast<Fixture*>(fixture)->RunTask(*Worker::FromHandle(worker),
                                                task);
      }
    };
  } else {
    config.execute = [](tq_worker* worker, void* task, void* fixture) {
      static_cast<Fixture*>(fixture)->RunTask(*Worker::FromHandle(worker),
                                              *static_cast<Task*>(task));
    };
  }
  config.drop = [](void* task, void* fixture) {
    ++static_cast<Fixture*>(fixture)->drop_count_;
    static_cast<Fixture*>(fixture)->EndTask(*static_cast<Task*>(task));
  };
  config.wake = [](uint32_t index, void* fixture) {
    static_cast<Fixture*>(fixture)->wake_events_[index].Set();
  };
  scheduler_ = RequireValue(Scheduler::Create(std::move(config)));
}

Fixture::~Fixture() {
  DestroyScheduler();
  RequireAllTasksEnded();
}

void Fixture::RequireAllTasksEnded(CallSite site) {
  for (TaskRecord& record : records_) {
    Require(record.end_count == (record.is_accepted ? 1 : 0),
            "each accepted task has ended once, and no other", site);
    if (record.is_accepted) record.payload.RecordAccess(site);
  }
}

Task& Fixture::PrepareTask(uint32_t id) {
  records_[id].payload.RecordAccess();
  return records_[id].task = {ChooseBelow(kKeyCount), id};
}

Status Fixture::RecordAdmission(uint32_t id, Status status) {
  records_[id].is_accepted = status == Status::kOk;
  return status;
}

Status Fixture::Submit(uint32_t id, Enqueuer* enqueuer) {
  Task& task = PrepareTask(id);
  Submitter& submitter = scheduler_->submitter();
  if (enqueuer != nullptr ? submitter.TrySubmit(*enqueuer, task.bytes())
                          : submitter.TrySubmit(task.bytes())) {
    return RecordAdmission(id, Status::kOk);
  }
  return RecordAdmission(
      id, submitter.Submit(enqueuer, {task.bytes(), sizeof(task)}, kNoTimeout));
}

Status Fixture::Push(Worker& worker, uint32_t id) {
  return RecordAdmission(id, worker.Push(PrepareTask(id).bytes()));
}

void Fixture::PushChildren(Worker& worker, uint32_t id, uint32_t task_count) {
  for (const uint32_t child : {2 * id + 1, 2 * id + 2}) {
    if (child < task_count) Push(worker, child);
  }
}

void Fixture::PushUntracked(Worker& worker) {
  untracked_task_ = {kKeyCount, kUntrackedId};
  RequireOk(worker.Push(untracked_task_.bytes()));
}

void Fixture::Start() { RequireOk(scheduler_->Start()); }

Enqueuer& Fixture::CreateEnqueuer(uint32_t preferred_worker) {
  return *RequireValue(
      scheduler_->submitter().CreateEnqueuer(preferred_worker));
}

void Fixture::DestroyEnqueuer(Enqueuer& enqueuer) {
  scheduler_->submitter().DestroyEnqueuer(enqueuer);
}

Worker& Fixture::AttachWorker(uint32_t index) {
  return *RequireValue(scheduler_->AttachWorker(index));
}

Status Fixture::RunOneTask(Worker& worker, Duration timeout) {
  Task task = {};
  size_t count = 0;
  const Status status = worker.Take(task.bytes(), 1, count, timeout);
  if (status == Status::kOk) RunTask(worker, task);
  return status;
}

void Fixture::RunUntilClosed(Worker& worker) {
  constexpr std::array kTimeouts = {kNoTimeout, 20ns, 0ns};
  const Duration timeout = kTimeouts[ChooseBelow(kTimeouts.size())];
  for (Status status = Status::kOk; status != Status::kClosed;) {
    status = RunOneTask(worker, timeout);
    if (status == Status::kPending) wake_events_[worker.index()].Wait();
    if (status != Status::kOk) YieldCpu();
  }
  worker.Detach();
}

void Fixture::RunWithTwoWorkers(absl::FunctionRef<void()> body) {
  RunConcurrently({body, [&] { RunUntilClosed(AttachWorker(0)); },
                   [&] { RunUntilClosed(AttachWorker(1)); }});
}

void Fixture::RunTask(Worker& worker, const Task& task) {
  if (task.id == kUntrackedId) return;
  records_[task.id].payload.RecordAccess();
  body_(worker, task.id);
  ++run_count_;
  EndTask(task);
}

void Fixture::EndTask(const Task& task) {
  if (task.id == kUntrackedId) return;
  records_[task.id].payload.RecordAccess();
  Require(++records_[task.id].end_count == 1, "no task ends twice");
}

}  // namespace takeaway::model
