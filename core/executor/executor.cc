#include "core/executor/executor.h"

#include <utility>

#include "core/executor/completion_queue.h"
#include "core/platform/cpu_count.h"

namespace takeaway {
namespace {

Status ReportResult(const Job& job) {
  const Status result = job.state().GetResult();
  if (result != Status::kFailed) return result;
  const char* const message = job.GetMessage();
  return SetLastError(
      result, "{}", *message != '\0' ? message : "the job returned TQ_FAILED");
}

}  // namespace

std::expected<std::unique_ptr<Executor>, Status> Executor::Create(
    ExecutorConfig config) {
  if (!ForkGeneration::RegisterForkHandler())
    return std::unexpected(Status::kNoMemory);
  auto executor =
      TryMakeUnique<Executor>(std::move(config), CountAffinityCpus());
  if (executor == nullptr) return std::unexpected(Status::kNoMemory);
  Scheduler& scheduler = executor->scheduler_;
  const Status status =
      scheduler.Start([self = executor.get()](uint32_t worker_index) {
        self->RunThread(ExecutorThread::Role::kPrimary, worker_index, {});
      });
  if (status != Status::kOk) return std::unexpected(status);
  // The scheduler drains from the start, so it closes once the inbox and the
  // last job have released their tokens. It never discards: every job ends on
  // one of the executor's threads.
  executor->queue_.inbox().Open();
  scheduler.Shutdown(Phase::kDraining);
  return executor;
}

Executor::Executor(ExecutorConfig config, uint32_t cpu_count)
    : config_(std::move(config)),
      allocator_(*this),
      workers_(config_.worker_count),
      queue_(scheduler_, workers_, config_.capacity),
      scheduler_(MakeSchedulerConfig(), cpu_count),
      spares_(config_.threads.options, config_.max_spare_thread_count,
              [this] { reaper_.RequestIfNeeded(); }),
      registry_(*this, config_.threads, scheduler_.callbacks(),
                *config_.wait_graph),
      runner_(scheduler_, workers_, queue_),
      lender_(workers_, scheduler_, spares_,
              [this](uint32_t worker_index, Assignment assignment) {
                RunThread(ExecutorThread::Role::kSpare, worker_index,
                          std::move(assignment));
              }),
      reaper_(scheduler_, queue_, runner_, spares_, registry_),
      waiter_services_{scheduler_, queue_, runner_, lender_,
                       *config_.wait_graph} {
  for (uint32_t index = 0; index < config_.worker_count; ++index) {
    workers_[index].worker = &scheduler_.worker(index);
  }
}

// ThreadRegistry calls the hooks, for every kind of thread.
SchedulerConfig Executor::MakeSchedulerConfig() {
  return {.format = {.size = sizeof(JobRef),
                     .ordering = Ordering::kKey,
                     .key = Key(KeyType::kI64, JobRef::kPriorityOffset,
                                /*lowest_first=*/false)},
          .worker_count = config_.worker_count,
          .work_source = &queue_,
          .threads = {.options = config_.threads.options,
                      .user = config_.threads.user}};
}

Executor::~Executor() {
  if (!scheduler_.is_shut_down()) return;  // no thread was started
  Shutdown(Phase::kDiscarding);
  Join(kNoTimeout);
  scheduler_.active_calls().WaitUntilNone();
}

void Executor::RunThread(ExecutorThread::Role role, uint32_t worker_index,
                         Assignment assignment) {
  registry_.RunThread(role, worker_index, [&](ExecutorThread& thread) {
    ThreadLoop({scheduler_, queue_, runner_, lender_, reaper_}, thread)
        .Run(std::move(assignment));
  });
}

ExecutorThread* Executor::FindCallingThread() const {
  ExecutorThread* const thread = ExecutorThread::GetCurrent();
  return thread != nullptr && &thread->executor() == this &&
                 thread->frame() != nullptr
             ? thread
             : nullptr;
}

[[gnu::flatten]] Status Executor::Spawn(const JobSpec& spec, tq_job** handle) {
  ExecutorThread* const thread = FindCallingThread();
  const bool is_child = thread != nullptr;
  if (is_child ? runner_.is_discarding() : queue_.inbox().is_closed())
    return Status::kClosed;
  // A job that has been admitted may need its children in order to end.
  const bool is_bounded = queue_.is_bounded();
  if (is_bounded && !queue_.TryReserveCapacity(/*may_exceed=*/is_child))
    return Status::kFull;

  // The queue has one reference, as do the caller's handle and the parent's
  // list of children.
  Job* const job = allocator_.CreateJob(
      is_child && thread->worker != nullptr ? &thread->worker->job_cache
                                            : nullptr,
      spec, JobState{.holds_capacity = is_bounded, .is_in_inbox = !is_child},
      1 + (handle != nullptr ? 1 : 0) + (is_child ? 1 : 0));
  if (job == nullptr) {
    if (is_bounded) queue_.ReleaseCapacity();
    return Status::kNoMemory;
  }
  job->queued_time.Store(ReadClock(), kRelaxed);
  if (handle != nullptr) *handle = job->handle();
  if (spec.completions != nullptr) spec.completions->AddExpected();
  queue_.GetMetrics(thread).Add(JobMetric::kSpawned);

  if (is_child) {
    thread->frame()->children.Add(*job);
    queue_.Schedule(thread, *job, /*epoch=*/0);
    return Status::kOk;
  }
  if (queue_.inbox().TryPush(*job)) return Status::kOk;

  // A shutdown came first.
  queue_.GetMetrics(thread).Add(JobMetric::kSpawned, -1);
  if (spec.completions != nullptr) spec.completions->RemoveExpected();
  if (is_bounded) queue_.ReleaseCapacity();
  if (handle != nullptr) {
    *handle = nullptr;
    job->Release();
  }
  job->Release();
  return Status::kClosed;
}

void Executor::Wake(Job& job) {
  const std::optional<JobState> state = job.Wake();
  if (!state) return;
  Executor& executor = GetExecutor(job);
  executor.queue_.ScheduleWoken(executor.FindCallingThread(), job,
                                state->epoch);
  job.Unpin();
}

void Executor::Cancel(Job& job) {
  const std::optional<JobState> previous = job.Cancel();
  if (!previous) return;
  Executor& executor = GetExecutor(job);
  if (executor.queue_.AddCancelled(executor.FindCallingThread(), job,
                                   *previous)) {
    executor.reaper_.RequestIfNeeded();
  }
  job.Unpin();
}

bool Executor::IsInsideRun(const Job& job) {
  const ExecutorThread* const thread = ExecutorThread::GetCurrent();
  return thread != nullptr && job.runner.Load(kRelaxed) == thread &&
         job.state().stage == Stage::kRunning;
}

Status Executor::Wait(Job& job, Duration timeout) {
  if (job.has_ended()) return ReportResult(job);
  ExecutorThread* thread = ExecutorThread::GetCurrent();
  // A job may have forked, and the child must not use the parent's executor.
  if (thread != nullptr && thread->executor().is_inherited()) thread = nullptr;
  const JobFrame* const frame = thread != nullptr ? thread->frame() : nullptr;
  if (frame != nullptr && &frame->job == &job) {
    return RejectCall(
        "job is the calling job; a wait for itself would close a cycle");
  }
  if (frame == nullptr && thread != nullptr &&
      &thread->executor() == &GetExecutor(job)) {
    return RejectCall(
        "a start or stop hook cannot wait for a job of its own executor");
  }
  if (timeout == 0ns) return Status::kTimedOut;

  const TimePoint deadline = GetDeadline(timeout);
  if (frame != nullptr) {
    const Status status =
        JobWaiter(thread->executor().waiter_services_, *thread, job, deadline)
            .Wait();
    if (status != Status::kOk) return status;
  } else {
    for (JobState state = job.state(); state.stage != Stage::kEnded &&
                                       !HasPassed(deadline) &&
                                       job.SpinWhileUnchanged(state);) {
      state = job.state();
    }
    job.WaitForEnd(deadline);
    if (!job.has_ended()) return Status::kTimedOut;
  }
  return ReportResult(job);
}

// A queued job needs nothing: it finds the runner discarding.
void Executor::Shutdown(Phase phase) {
  const CallGuard guard(scheduler_.active_calls());
  if (phase == Phase::kDiscarding) runner_.StartDiscarding();
  queue_.inbox().Close();
  if (phase != Phase::kDiscarding || scheduler_.is_closed()) return;
  registry_.CancelRunningJobs();
  for (ExecutorWorker& worker : workers_) {
    worker.suspended.ForEach([this](Job& job) {
      const std::optional<JobState> previous = job.Cancel();
      if (!previous) return;
      queue_.AddCancelled(/*thread=*/nullptr, job, *previous);
      job.Unpin();
    });
  }
  reaper_.RequestIfNeeded();
}

Status Executor::Join(Duration timeout) {
  const TimePoint deadline = GetDeadline(timeout);
  Status status = scheduler_.Join(timeout);
  if (status == Status::kInvalid || status == Status::kTimedOut) return status;
  if (!spares_.WaitUntilNone(deadline)) return Status::kTimedOut;
  // A spare thread's hook may have thrown since. A push that found no memory
  // lost no job.
  status = scheduler_.Join(0ns);
  return status == Status::kNoMemory ? Status::kOk : status;
}

}  // namespace takeaway
