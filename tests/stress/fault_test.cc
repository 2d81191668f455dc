// The k-th request for memory, a thread or a descriptor fails, for every k.
// The scenarios themselves allocate nothing while a fault is armed.
#include "tests/stress/fault.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <exception>

#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/queue.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

// The status for the resource that is being refused.
tq_status_t fault_status = TQ_OK;

// Runs `scenario` with each request refused in turn, once and then
// persistently. Returns the number of requests.
int64_t RunWithEveryFault(Resource resource,
                          const std::function<void()>& scenario) {
  fault_status = resource == Resource::kMemory ? TQ_NO_MEMORY : TQ_SYSTEM;
  scenario();  // What is allocated once for the process is no leak.
  for (int64_t success_count = 0;; ++success_count) {
    for (const bool persistent : {false, true}) {
      SCOPED_TRACE(testing::Message()
                   << "after " << success_count << " successes"
                   << (persistent ? ", persistent" : ""));
      ResetWatchdog();
      const ResourceUsage before = GetResourceUsage();
      ArmFault(resource, success_count, persistent);
      scenario();
      DisarmFault();
      const ResourceUsage after = GetResourceUsage();
      EXPECT_EQ(after.allocations, before.allocations);
      EXPECT_EQ(after.mapped_pages, before.mapped_pages);
      if (!HasFaultFired() || testing::Test::HasFailure()) return success_count;
    }
  }
}

// The call succeeds; or it reports the fault, and succeeds once it is disarmed.
#define EXPECT_OK_OR_RETRY(call)                                  \
  if (const tq_status_t first_try = (call); first_try != TQ_OK) { \
    DisarmFault();                                                \
    EXPECT_TRUE(HasFaultFired());                                 \
    EXPECT_STATUS(first_try, fault_status);                       \
    EXPECT_OK(call);                                              \
  }

// For a call with an error message, which must be there just when it fails.
tq_status_t CheckMessage(tq_status_t status, const tq_error_t& error) {
  EXPECT_EQ(status == TQ_OK, error.message[0] == '\0');
  return status;
}

enum class DriveMode : uint8_t { kRun, kStart, kPoll };

class QueueScenario {
 public:
  QueueScenario(uint32_t workers, Order order, uint32_t flags)
      : queue_({.workers = workers,
                .order = order,
                .flags = flags,
                .execute = [this](tq_worker_t* worker,
                                  Task task) { Execute(worker, task); }},
               Queue::NotYetCreated()) {}

  void Run(DriveMode drive) {
    tq_error_t error;
    EXPECT_OK_OR_RETRY(CheckMessage(queue_.Create(&error), error));
    EXPECT_OK_OR_RETRY(tq_queue_timeline_start(queue_, 16));
    SubmitSeeds();
    tq_status_t report = TQ_OK;
    if (drive == DriveMode::kRun) {
      EXPECT_OK_OR_RETRY(RunUnlessRefused(report));
    } else {
      if (drive == DriveMode::kPoll) Poll();
      if (drive == DriveMode::kStart)
        EXPECT_OK_OR_RETRY(tq_queue_start(queue_));
      report = tq_queue_wait_idle(queue_, TQ_FOREVER);
    }
    EXPECT_STATUS(report, push_failed_ ? TQ_NO_MEMORY : TQ_OK);
    EXPECT_EQ(queue_.tracker().ran(), queue_.tracker().accepted());
    const tq_status_t written = CheckMessage(
        tq_queue_timeline_write(queue_, "/dev/null", &error), error);
    EXPECT_STATUS(written, TQ_OK, HasFaultFired() ? TQ_SYSTEM : TQ_OK);
    if (drive != DriveMode::kStart) SubmitSeeds();  // for destroy to drop
    queue_.Destroy();
  }

 private:
  static constexpr uint32_t kSeeds = 60;

  void SubmitSeeds() {
    std::array<Task, kSeeds> tasks;
    for (uint32_t id = 0; id < kSeeds; ++id) tasks[id] = MakeTask(id);
    tq_enqueuer_t* enqueuer = nullptr;
    EXPECT_OK_OR_RETRY(queue_.Submit(tasks));
    EXPECT_OK_OR_RETRY(tq_enqueuer_create(queue_, TQ_ANY_WORKER, &enqueuer));
    EXPECT_OK_OR_RETRY(queue_.Enqueue(enqueuer, tasks));
    EXPECT_OK_OR_RETRY(queue_.Enqueue(enqueuer, Tasks(tasks).last(1)));
    tq_enqueuer_destroy(enqueuer);
  }

  // A few seeds have many children.
  void Execute(tq_worker_t* worker, const Task& task) {
    if (task.id >= 3) return;
    std::array<Task, 30> children;
    for (uint32_t i = 0; i < children.size(); ++i) {
      children[i] = MakeTask(kSeeds * (task.id + 1) + i);
      RecordPush(queue_.Push(worker, children[i]));
    }
    RecordPush(queue_.PushMany(worker, children));
  }

  void RecordPush(tq_status_t status) {
    if (EXPECT_STATUS(status, TQ_OK, TQ_NO_MEMORY) != TQ_OK)
      push_failed_ = true;
  }

  tq_status_t RunUnlessRefused(tq_status_t& report) {
    report = tq_queue_run(queue_);
    return queue_.tracker().ran() == 0 ? report : TQ_OK;
  }

  // Workers take turns, and give up their tasks when paused or destroyed.
  void Poll() {
    std::array<tq_worker_t*, 3> handles = {};
    const uint32_t size = std::min<uint32_t>(tq_queue_workers(queue_), 3);
    for (uint32_t step = 0;
         queue_.tracker().ran() < queue_.tracker().accepted(); ++step) {
      tq_worker_t*& worker = handles[step % size];
      if (worker == nullptr) {
        EXPECT_OK_OR_RETRY(tq_worker_create(queue_, step % size, &worker));
      }
      Task task;
      if (EXPECT_STATUS(queue_.Poll(worker, task), TQ_OK, TQ_PENDING) ==
          TQ_OK) {
        Execute(worker, task);
      }
      if (step % 101 == 50) tq_worker_pause(worker);
      if (step % 101 == 100) tq_worker_destroy(std::exchange(worker, nullptr));
    }
    for (tq_worker_t* worker : handles) tq_worker_pause(worker);
  }

  std::atomic<bool> push_failed_ = false;
  Queue queue_;
};

TEST(Faults, AQueueLosesNothingWhenMemoryIsRefused) {
  for (int order = 0; order < kOrderCount; ++order) {
    for (const auto& [workers, drive] : {std::pair(1U, DriveMode::kRun),
                                         {2U, DriveMode::kRun},
                                         {0U, DriveMode::kStart},
                                         {3U, DriveMode::kPoll}}) {
      SCOPED_TRACE(testing::Message() << "order " << order << ", " << workers);
      const auto scenario = [order, workers, drive] {
        QueueScenario(workers, static_cast<Order>(order),
                      workers == 2 ? TQ_GROUPED : 0)
            .Run(drive);
      };
      EXPECT_GT(RunWithEveryFault(Resource::kMemory, scenario), 3);
    }
  }
}

TEST(Faults, AQueueLosesNothingWhenAThreadIsRefused) {
  for (const DriveMode drive : {DriveMode::kRun, DriveMode::kStart}) {
    EXPECT_EQ(
        RunWithEveryFault(Resource::kThread,
                          [&] { QueueScenario(8, Order::kKey, 0).Run(drive); }),
        drive == DriveMode::kRun ? 7 : 8);
  }
}

TEST(Faults, AQueueLosesNothingWhenADescriptorIsRefused) {
  EXPECT_GT(RunWithEveryFault(
                Resource::kDescriptor,
                [] { QueueScenario(0, Order::kKey, 0).Run(DriveMode::kRun); }),
            0);
}

// Jobs that park, wake, fail, get cancelled and are left to the discard. None
// of these calls can report a failure, so none may be lost to one.
void RunExecutorScenario(uint32_t threads) {
  struct Record {
    tq_job_t* job = nullptr;
    int runs = 0;
    int done_count = 0;
  };
  std::array<Record, 120> records;
  const tq_executor_config_t config = {.struct_size = sizeof config,
                                       .threads = threads};
  tq_executor_t* executor = nullptr;
  tq_completions_t* completions = nullptr;
  tq_error_t error;
  EXPECT_OK_OR_RETRY(
      CheckMessage(tq_executor_create(&config, &executor, &error), error));
  EXPECT_OK_OR_RETRY(
      CheckMessage(tq_completions_create(&completions, &error), error));
  for (size_t i = 0; i < records.size(); ++i) {
    const tq_job_spec_t spec = {
        .struct_size = sizeof spec,
        .run = [](tq_job_t* job, void* user) -> tq_status_t {
          const int runs = ++static_cast<Record*>(user)->runs;
          if (runs == 1) tq_job_wake(job);
          return runs < 3 ? TQ_PENDING : tq_job_fail(job, "the third run");
        },
        .done = [](tq_status_t,
                   void* user) { ++static_cast<Record*>(user)->done_count; },
        .user = &records[i],
        .completions = i % 2 == 0 ? completions : nullptr,
        .priority = static_cast<int64_t>(i % 5)};
    EXPECT_OK_OR_RETRY(tq_executor_spawn(executor, &spec, &records[i].job));
  }
  for (size_t i = 0; i < records.size(); i += 3) {
    tq_job_cancel(records[i].job);
    EXPECT_STATUS(tq_job_wait(records[i].job, TQ_FOREVER), TQ_CANCELLED);
    tq_job_t* woken = records[i + 1].job;
    do {
      tq_job_wake(woken);
    } while (tq_job_wait(woken, 20 * kMicrosecond) == TQ_TIMED_OUT);
    EXPECT_STATUS(tq_job_wait(woken, 0), TQ_FAILED);
  }
  EXPECT_OK(tq_executor_destroy(executor));
  EXPECT_OK(tq_completions_destroy(completions));
  for (const Record& record : records) {
    EXPECT_EQ(record.done_count, 1);
    tq_job_release(record.job);
  }
}

TEST(Faults, AnExecutorLosesNoJobWhateverIsRefused) {
  EXPECT_GT(
      RunWithEveryFault(Resource::kMemory, [] { RunExecutorScenario(2); }), 3);
  // A cancel may request a spare thread too.
  EXPECT_GE(
      RunWithEveryFault(Resource::kThread, [] { RunExecutorScenario(4); }), 4);
  EXPECT_GT(
      RunWithEveryFault(Resource::kDescriptor, [] { RunExecutorScenario(0); }),
      0);
}

// A tree of jobs. Each inner job waits for one child with TQ_FOREVER and for
// one with a timeout, and cancels a third, which parks, after a wait times out.
class WaitScenario {
 public:
  void Run(uint32_t threads) {
    const tq_executor_config_t config = {.struct_size = sizeof config,
                                         .threads = threads};
    tq_error_t error;
    EXPECT_OK_OR_RETRY(
        CheckMessage(tq_executor_create(&config, &executor_, &error), error));
    Frame root = {*this, 3};
    EXPECT_OK_OR_RETRY(TrySpawn(root, RunInnerJob));
    ExpectResult(root, TQ_FOREVER, TQ_OK);
    EXPECT_OK(tq_executor_shutdown(executor_, TQ_DRAIN));
    EXPECT_OK(tq_executor_join(executor_, TQ_FOREVER));
    EXPECT_OK(tq_executor_destroy(executor_));
  }

 private:
  // A job's data, on its parent's stack: a wait that returned early would free
  // it.
  struct Frame {
    WaitScenario& scenario;
    int height;
    Job job;
    int done_count = 0;
  };

  tq_status_t TrySpawn(Frame& frame, tq_status_t (*run)(tq_job_t*, void*)) {
    const tq_job_spec_t spec = {
        .struct_size = sizeof spec,
        .run = run,
        .done = [](tq_status_t,
                   void* user) { ++static_cast<Frame*>(user)->done_count; },
        .user = &frame};
    tq_job_t* job = nullptr;
    const tq_status_t status = tq_executor_spawn(executor_, &spec, &job);
    frame.job = Job(job);
    return EXPECT_STATUS(status, TQ_OK, HasFaultFired() ? TQ_NO_MEMORY : TQ_OK);
  }

  static void ExpectResult(const Frame& frame, uint64_t timeout,
                           tq_status_t expected) {
    EXPECT_STATUS(frame.job.Wait(timeout), expected);
    EXPECT_EQ(frame.done_count, 1);
  }

  static tq_status_t ParkJob(tq_job_t* /*job*/, void* /*user*/) {
    return TQ_PENDING;
  }

  static tq_status_t RunInnerJob(tq_job_t* /*job*/, void* user) {
    const Frame& frame = *static_cast<Frame*>(user);
    if (frame.height == 0) return TQ_OK;
    for (const uint64_t timeout : {TQ_FOREVER, kLongTimeout}) {
      Frame child = {frame.scenario, frame.height - 1};
      if (frame.scenario.TrySpawn(child, RunInnerJob) == TQ_OK) {
        ExpectResult(child, timeout, TQ_OK);
      }
    }
    Frame parking = {frame.scenario, 0};
    if (frame.scenario.TrySpawn(parking, ParkJob) == TQ_OK) {
      EXPECT_STATUS(parking.job.Wait(50 * kMicrosecond), TQ_TIMED_OUT);
      tq_job_cancel(parking.job);
      ExpectResult(parking, TQ_FOREVER, TQ_CANCELLED);
    }
    return TQ_OK;
  }

  tq_executor_t* executor_ = nullptr;
};

TEST(Faults, NestedWaitsFinishWhateverIsRefused) {
  for (const uint32_t threads : {1, 2}) {
    const auto scenario = [threads] { WaitScenario().Run(threads); };
    EXPECT_GT(RunWithEveryFault(Resource::kMemory, scenario), 3);
    EXPECT_GT(RunWithEveryFault(Resource::kThread, scenario), threads);
  }
}

// A refused thread must not count towards max_threads, which allows one spare.
TEST(Faults, AnExecutorFallsBackWhileThreadsAreRefusedAndThenRecovers) {
  Counter release;
  Executor executor({.threads = 1, .max_threads = 2});
  ArmFault(Resource::kThread, 0, /*persistent=*/true);
  executor.BlockAllThreads(release);
  const Job cancelled = executor.Spawn({});
  tq_job_cancel(cancelled);
  EXPECT_STATUS(cancelled.Wait(kMillisecond), TQ_TIMED_OUT);
  release.Increment();
  EXPECT_STATUS(cancelled.Wait(), TQ_CANCELLED);

  const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
    EXPECT_OK(executor.Spawn({}).Wait(kLongTimeout));
    EXPECT_TRUE(HasFaultFired());
    DisarmFault();
    const Job endless = executor.Spawn({.run = RunUntilCancelled});
    EXPECT_STATUS(endless.Wait(kMillisecond), TQ_TIMED_OUT);
    tq_job_cancel(endless);
    return endless.Wait();
  }});
  EXPECT_STATUS(parent.Wait(), TQ_CANCELLED);
}

TEST(Faults, AnExceptionIsReportedEvenWithNoMemoryForItsMessage) {
  // Throwing this allocates nothing through operator new.
  struct Error : std::exception {
    const char* what() const noexcept override { return "no disk"; }
  };
  RunWithEveryFault(Resource::kMemory, [] {
    Queue queue({.execute = [](tq_worker_t*, Task) { throw Error(); }},
                Queue::NotYetCreated());
    EXPECT_OK_OR_RETRY(queue.Create(nullptr));
    EXPECT_OK_OR_RETRY(queue.Submit(MakeTask(0)));
    tq_status_t status = TQ_OK;
    EXPECT_OK_OR_RETRY((status = tq_queue_run(queue)) == TQ_FAILED ? TQ_OK
                                                                   : status);
    EXPECT_STATUS(status, TQ_FAILED);
    if (!HasFaultFired()) ExpectMentions(tq_get_last_error(), "no disk");
  });
}

TEST(Faults, ABadConfigIsRefusedEvenWithNoMemoryForTheMessage) {
  RunWithEveryFault(Resource::kMemory, [] {
    const tq_config_t config = {.struct_size = sizeof config};
    tq_queue_t* queue = nullptr;
    tq_error_t error;
    EXPECT_STATUS(CheckMessage(tq_queue_create(&config, &queue, &error), error),
                  TQ_INVALID);
    EXPECT_STREQ(tq_get_last_error(), error.message);
  });
}

}  // namespace
}  // namespace takeaway::test
