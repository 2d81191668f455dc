// An event loop's calls never wait for an executor thread. A signal handler
// suspends those threads at arbitrary instructions, as preemption does, and the
// calls must return before the threads are resumed.
#include <gtest/gtest.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <vector>

#include "tests/support/executor.h"
#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

// A counting semaphore whose operations are async-signal-safe.
class PipeSemaphore {
 public:
  PipeSemaphore() { EXPECT_EQ(pipe(descriptors_.data()), 0); }
  ~PipeSemaphore() {
    for (const int descriptor : descriptors_) close(descriptor);
  }

  void Release() const {
    if (write(descriptors_[1], "", 1) != 1) std::abort();
  }
  void Acquire() const {
    char byte = 0;
    if (read(descriptors_[0], &byte, 1) != 1) std::abort();
  }

 private:
  std::array<int, 2> descriptors_ = {};
};

// Suspends the threads of the executor that has its hooks. One may exist at a
// time.
class ThreadSuspender {
 public:
  ThreadSuspender() {
    current = this;
    struct sigaction action = {};
    action.sa_handler = BlockInHandler;
    action.sa_flags = SA_RESTART;
    EXPECT_EQ(sigaction(SIGUSR1, &action, &previous_action_), 0);
  }
  ~ThreadSuspender() { sigaction(SIGUSR1, &previous_action_, nullptr); }

  static void RegisterThread(uint32_t /*index*/, void* /*user*/) {
    const std::lock_guard lock(current->mutex_);
    current->threads_.push_back(pthread_self());
  }
  static void UnregisterThread(uint32_t /*index*/, void* /*user*/) {
    const std::lock_guard lock(current->mutex_);
    std::erase(current->threads_, pthread_self());
  }

  void CallWhileSuspended(const std::function<void()>& function) {
    const size_t count = SuspendThreads();
    function();
    const WaitScope scope("the suspended threads to resume");
    for (size_t index = 0; index < count; ++index) resume_.Release();
    for (size_t index = 0; index < count; ++index) acknowledged_.Acquire();
  }

 private:
  static inline ThreadSuspender* current = nullptr;

  static void BlockInHandler(int /*signal*/) {
    const int saved_errno = errno;
    current->acknowledged_.Release();
    current->resume_.Acquire();
    current->acknowledged_.Release();
    errno = saved_errno;
  }

  // The lock keeps each thread from exiting before it has taken its signal.
  size_t SuspendThreads() {
    const WaitScope scope("the executor's threads to take a signal");
    const std::lock_guard lock(mutex_);
    for (const pthread_t thread : threads_) {
      EXPECT_EQ(pthread_kill(thread, SIGUSR1), 0);
    }
    for (size_t index = 0; index < threads_.size(); ++index) {
      acknowledged_.Acquire();
    }
    return threads_.size();
  }

  PipeSemaphore acknowledged_;
  PipeSemaphore resume_;
  struct sigaction previous_action_ = {};
  std::mutex mutex_;
  std::vector<pthread_t> threads_;
};

// Jobs that keep the executor's threads inside the library. They do not
// allocate, so that no suspended thread holds a lock of malloc on their behalf.
class Workload {
 public:
  Workload() { EXPECT_OK(tq_completions_create(&completions_, nullptr)); }
  ~Workload() {
    EXPECT_OK(tq_completions_destroy(completions_));
    EXPECT_EQ(undispatched_count_.load(), 0);
  }

  // Spawns a job that spawns, wakes, cancels and waits until it is cancelled.
  void SpawnDriver(tq_executor_t* executor) {
    const tq_job_spec_t spec = {
        .struct_size = sizeof spec,
        .run =
            [](tq_job_t* self, void* user) {
              return static_cast<Workload*>(user)->RunDriver(self);
            },
        .user = this};
    EXPECT_OK(tq_executor_spawn(executor, &spec, nullptr));
  }

  // Spawns a job that parks whenever it runs. Null after a shutdown.
  Job SpawnParkingJob(tq_executor_t* executor) {
    const tq_job_spec_t spec = {
        .struct_size = sizeof spec,
        .run = [](tq_job_t*, void*) -> tq_status_t { return TQ_PENDING; },
        .done =
            [](tq_status_t, void* user) {
              --static_cast<Workload*>(user)->undispatched_count_;
            },
        .user = this,
        .completions = completions_};
    tq_job_t* job = nullptr;
    if (EXPECT_STATUS(tq_executor_spawn(executor, &spec, &job), TQ_OK,
                      TQ_CLOSED) == TQ_OK) {
      ++undispatched_count_;
    }
    return Job(job);
  }

  void Dispatch() { tq_completions_dispatch(completions_, SIZE_MAX); }
  uint64_t driver_run_count() const { return driver_run_count_; }

 private:
  static constexpr int64_t kMaxUndispatchedCount = 2000;

  tq_status_t RunDriver(tq_job_t* self) {
    ++driver_run_count_;
    if (undispatched_count_ < kMaxUndispatchedCount) {
      if (const Job child = SpawnParkingJob(tq_job_executor(self));
          child != nullptr) {
        tq_job_wake(child);
        tq_job_cancel(child);
        EXPECT_STATUS(child.Wait(), TQ_CANCELLED);
      }
    }
    return YieldJob(self);
  }

  tq_completions_t* completions_ = nullptr;
  std::atomic<int64_t> undispatched_count_ = 0;
  std::atomic<uint64_t> driver_run_count_ = 0;
};

// Replaces the oldest of `jobs`, and wakes the others.
void RunEventLoopIteration(Executor& executor, Workload& workload,
                           std::deque<Job>& jobs) {
  for (int index = 0; index < 4; ++index) {
    const WaitScope scope("spawn to return");
    jobs.push_back(workload.SpawnParkingJob(executor));
    EXPECT_TRUE(jobs.back() != nullptr);
  }
  for (const Job& job : jobs) {
    const WaitScope scope("wake to return");
    tq_job_wake(job);
    EXPECT_STATUS(tq_job_wait(job, 0), TQ_TIMED_OUT);
  }
  while (jobs.size() > 16) {
    const WaitScope scope("cancel or release to return");
    tq_job_cancel(jobs.front());
    EXPECT_NE(tq_job_cancel_requested(jobs.front()), 0);
    jobs.pop_front();
  }
  const WaitScope scope("stats or dispatch to return");
  executor.GetStats();
  workload.Dispatch();
}

TEST(Preemption, EventLoopCallsReturnWhileExecutorThreadsAreSuspended) {
  for (const uint32_t threads : {1, 2}) {
    ThreadSuspender suspender;
    Workload workload;
    Executor executor({.capacity = 1'000'000,
                       .threads = threads,
                       .flags = uint32_t{TQ_KEEP_NICE} | TQ_KEEP_SIGNALS,
                       .on_start = ThreadSuspender::RegisterThread,
                       .on_stop = ThreadSuspender::UnregisterThread,
                       .max_threads = threads + 2});
    for (uint32_t index = 0; index < threads; ++index) {
      workload.SpawnDriver(executor);
    }
    std::deque<Job> jobs;
    for (int round = 0; round < 200; ++round) {
      const uint64_t run_count = workload.driver_run_count();
      WAIT_UNTIL(workload.driver_run_count() > run_count);
      suspender.CallWhileSuspended(
          [&] { RunEventLoopIteration(executor, workload, jobs); });
    }
  }
}

}  // namespace
}  // namespace takeaway::test
