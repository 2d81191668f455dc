#include "core/scheduler/scheduler.h"

#include <algorithm>
#include <utility>

#include "core/platform/cpu_count.h"

namespace takeaway {
namespace {

SchedulerConfig WithComparatorHandler(SchedulerConfig config,
                                      RunState* run_state) {
  config.format.comparator.exception_context = run_state;
  config.format.comparator.on_exception = [](void* context) {
    static_cast<RunState*>(context)->RecordFailure(Status::kFailed,
                                                   DescribeCurrentException());
  };
  return config;
}

}  // namespace

std::expected<std::unique_ptr<Scheduler>, Status> Scheduler::Create(
    SchedulerConfig config) {
  if (ForkGeneration::RegisterForkHandler()) {
    if (auto scheduler =
            TryMakeUnique<Scheduler>(std::move(config), CountAffinityCpus())) {
      return scheduler;
    }
  }
  return std::unexpected(Status::kNoMemory);
}

Scheduler::Scheduler(SchedulerConfig config, uint32_t cpu_count)
    : config_(WithComparatorHandler(std::move(config), &run_state_)),
      ordering_(config_, cpu_count),
      fence_kind_(SelectFenceKind()),
      slots_(config_.worker_count),
      trace_(config_.worker_count),
      pool_(config_.format.size),
      callbacks_(config_, run_state_, pool_),
      idle_workers_(config_.worker_count, /*max_spinning_count=*/cpu_count / 2,
                    [this](uint32_t index) { callbacks_.CallWake(index); }),
      capacity_(config_.capacity),
      termination_(run_state_, config_.worker_count, config_.is_oneshot),
      injection_(ordering_.injection_rule(), pool_, termination_,
                 config_.work_source),
      submitter_({ordering_, fence_kind_, slots_, pool_, termination_,
                  idle_workers_, injection_, capacity_, callbacks_,
                  active_calls_}),
      workers_(config_.worker_count),
      thread_pool_(config_.threads, config_.worker_count, termination_,
                   callbacks_) {
  const Worker::Dependencies dependencies = {
      handle(),  config_,    ordering_,    fence_kind_,   slots_,
      pool_,     run_state_, termination_, idle_workers_, injection_,
      capacity_, callbacks_, trace_};
  for (uint32_t index = 0; index < config_.worker_count; ++index) {
    workers_[index] = std::make_unique<Worker>(index, dependencies);
    slots_[index] = &workers_[index]->slot();
  }
}

Scheduler::~Scheduler() {
  Shutdown(Phase::kDiscarding);
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->slot().has_owner()) worker->Detach();
  }
  Join(kNoTimeout);
  thread_pool_.Join();
  active_calls_.WaitUntilNone();
}

bool Scheduler::CheckOutsideCallback() const {
  if (callbacks_.FindScope() == nullptr) return true;
  RejectCall("the call would wait for the callback that made it");
  return false;
}

bool Scheduler::CheckCanExecute() const {
  if (config_.execute != nullptr || config_.execute_batch != nullptr)
    return true;
  RejectCall("the queue's config has neither execute nor execute_batch");
  return false;
}

bool Scheduler::CheckCanDestroy() {
  if (!CheckOutsideCallback()) return false;
  MutexLock lock(mutex_);
  if (is_inside_run_) RejectCall("another thread is inside tq_queue_run");
  return !is_inside_run_;
}

// Fixes how the scheduler is driven, and starts the threads that this needs.
Status Scheduler::SetDriver(Driver driver, ThreadPool::ThreadBody body) {
  if (driver_ != Driver::kNone &&
      (driver_ != driver || driver == Driver::kStart)) {
    constexpr const char* kCalls[] = {"", "tq_queue_run", "tq_queue_start",
                                      "tq_worker_create"};
    return RejectCall(
        "{} is not allowed after {}: a queue is driven in one way",
        kCalls[std::to_underlying(driver)],
        kCalls[std::to_underlying(driver_)]);
  }
  if (driver != Driver::kCaller && !body) {
    if (!CheckCanExecute()) return Status::kInvalid;
    body = [this](uint32_t index) {
      workers_[index]->Execute([] { return false; });
    };
  }
  if (driver_ == driver) return Status::kOk;
  if (driver != Driver::kCaller) {
    if (termination_.is_closed()) return Status::kClosed;
    const auto started = thread_pool_.Start(
        /*first_index=*/driver == Driver::kRun ? 1 : 0, std::move(body));
    if (!started) return ReportSystemError(started.error());
  }
  driver_ = driver;
  if (driver != Driver::kRun) idle_workers_.Wake(termination_.Resume());
  return Status::kOk;
}

Status Scheduler::Run() {
  if (!CheckOutsideCallback()) return Status::kInvalid;
  {
    MutexLock lock(mutex_);
    if (is_inside_run_)
      return RejectCall("another thread is inside tq_queue_run");
    Status status = SetDriver(Driver::kRun);
    if (status == Status::kOk) status = termination_.BeginRun();
    if (status != Status::kOk) return status;
    is_inside_run_ = true;
  }
  idle_workers_.Wake(termination_.CheckIdle());  // there may be no task
  workers_[0]->Execute([this] { return !termination_.is_run_active(); });
  const Status outcome =
      run_state_.ExplainOutcome(termination_.GetRunOutcome());
  MutexLock lock(mutex_);
  is_inside_run_ = false;
  return outcome;
}

Status Scheduler::Start(ThreadPool::ThreadBody body) {
  MutexLock lock(mutex_);
  return SetDriver(Driver::kStart, std::move(body));
}

std::expected<Worker*, Status> Scheduler::AttachWorker(uint32_t index) {
  {
    MutexLock lock(mutex_);
    if (const Status status = SetDriver(Driver::kCaller);
        status != Status::kOk) {
      return std::unexpected(status);
    }
  }
  if (!slots_[index]->TryAcquireOwnership()) {
    return std::unexpected(
        RejectCall("index is {}; that worker is already in use", index));
  }
  workers_[index]->Attach();
  return workers_[index].get();
}

Status Scheduler::RunWorker(Worker& worker) {
  if (!CheckOutsideCallback() || !CheckCanExecute()) return Status::kInvalid;
  if (worker.is_executing()) return RejectCall("worker is already running");
  // After a discard the caller's threads may leave: a join drops what is left.
  worker.Execute([this] { return termination_.phase() == Phase::kDiscarding; });
  return run_state_.ExplainOutcome(run_state_.failure());
}

Status Scheduler::WaitIdle(Duration timeout) {
  if (!CheckOutsideCallback()) return Status::kInvalid;
  const TimePoint deadline = GetDeadline(timeout);
  TerminationDetector::IdleWaiter waiter;
  termination_.AddIdleWaiter(waiter);
  idle_workers_.Wake(termination_.CheckIdle());
  return run_state_.ExplainOutcome(termination_.WaitIdle(waiter, deadline));
}

void Scheduler::PostRequestToAll(uint32_t requests) {
  for (WorkerSlot* slot : slots_) slot->PostRequest(requests);
}

// Makes every worker read the run state before its next task.
Status Scheduler::ApplyRunStateChange(Status change) {
  if (change == Status::kOk) PostRequestToAll(kRefreshRequested);
  return change == Status::kPending ? Status::kOk : change;
}

Status Scheduler::Cancel(Status reason) {
  const CallGuard guard(active_calls_);
  return ApplyRunStateChange(termination_.Cancel(reason));
}

Status Scheduler::SetCutoff(const char* key) {
  if (!ordering_.has_key()) {
    return RejectCall("a cutoff needs a key_type, but that is TQ_KEY_NONE");
  }
  const CallGuard guard(active_calls_);
  return ApplyRunStateChange(
      termination_.TightenCutoff(config_.format.key.GetValueRank(key)));
}

void Scheduler::Shutdown(Phase phase) {
  const CallGuard guard(active_calls_);
  termination_.AdvancePhase(phase);
  capacity_.Close();
  if (phase == Phase::kDiscarding) {
    PostRequestToAll(kRefreshRequested | kRejectPushes);
    idle_workers_.Wake(Wakeup::kAll);
  }
  idle_workers_.Wake(termination_.CheckIdle());
}

Status Scheduler::Join(Duration timeout) {
  if (!CheckOutsideCallback()) return Status::kInvalid;
  const TimePoint deadline = GetDeadline(timeout);
  for (;;) {
    const Phase phase = termination_.phase();
    TimePoint wait_deadline = deadline;
    if (phase == Phase::kDiscarding) {
      while (DropRemainingTasks()) {
      }
      // Nothing notifies a joiner of a submit or a push that raced the discard,
      // so it looks again after a timeout.
      wait_deadline =
          std::min(deadline, ReadClock() + Searcher::kMaxParkTimeout);
    }
    const Status status = termination_.WaitClosed(wait_deadline, phase);
    if (status == Status::kOk)
      return run_state_.ExplainOutcome(run_state_.failure());
    if (status == Status::kTimedOut && wait_deadline == deadline) return status;
  }
}

// Drops tasks that no worker may ever ask for. Returns true if it found any.
bool Scheduler::DropRemainingTasks() {
  if (!injection_.HasListedQueue() && idle_workers_.victims().empty())
    return false;
  WorkToken token = TryAcquireToken();
  if (!token) return false;
  size_t count = 0;
  injection_.Drain(TimePoint(), [&](TaskList tasks, bool /*has_more*/) {
    DropList drop_list = {.list = std::move(tasks)};
    count += callbacks_.CallDrop(drop_list);
  });
  alignas(16) char buffer[8 * kMaxTaskSize];
  const size_t task_size = ordering_.task_size();
  idle_workers_.victims().ForEach([&](uint32_t index) {
    DropList drop_list = {{buffer, sizeof(buffer) / task_size * task_size}};
    if (const auto guard = slots_[index]->TryLockRemote())
      (*guard)->DropTasks(drop_list);
    count += callbacks_.CallDrop(drop_list);
  });
  dropped_by_join_count_.FetchAdd(count, kRelaxed);
  ReleaseToken(std::move(token));
  return count != 0;
}

size_t Scheduler::RemoveTasksIf(TaskPredicate predicate, Worker* own_worker,
                                size_t min_remote_count) {
  size_t count = injection_.shared_queue().RemoveIf(predicate);
  if (own_worker != nullptr) count += own_worker->RemoveTasksIf(predicate);
  idle_workers_.victims().ForEach([&](uint32_t index) {
    WorkerSlot& slot = *slots_[index];
    if (workers_[index].get() == own_worker ||
        slot.queued_count() < min_remote_count)
      return;
    if (const auto guard = slot.TryLockRemote()) {
      (*guard)->queue().RemoveIf(predicate);
      count += (*guard)->queue().CountTasks();
    }
  });
  return count;
}

QueueStats Scheduler::GetStats(uint32_t worker_index) {
  QueueStats stats;
  if (worker_index != kAnyWorker) {
    slots_[worker_index]->AddStatsTo(stats);
    return stats;
  }
  for (const WorkerSlot* slot : slots_) slot->AddStatsTo(stats);
  stats.queued += submitter_.CountQueuedTasks();
  stats.dropped += dropped_by_join_count_.Load(kRelaxed);
  return stats;
}

}  // namespace takeaway
