// Random queues and executors under random blocking, waits, cancellation and
// shutdown, until enough tasks have run. The tracker accounts for every one.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <iostream>
#include <optional>
#include <random>

#include "tests/stress/programs.h"
#include "tests/support/environment.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/queue.h"

namespace takeaway::test {
namespace {

using Random = std::mt19937_64;

enum class DriveMode : uint8_t { kRun, kStart, kBlocking, kPolled };
enum class Interruption : uint8_t { kNone, kCancel, kCutoff, kDrain, kDiscard };

// One queue's lifecycle. A task's id is the size of the tree that grows from
// it.
class QueueRound {
 public:
  QueueRound(uint32_t workers, uint32_t size, Random& random)
      : size_(size),
        drive_(static_cast<DriveMode>(random() % 4)),
        interruption_(static_cast<Interruption>(random() % 5)),
        interrupt_after_(random() % size),
        seed_(random()),
        wakes_(workers),
        queue_(
            {.workers = workers,
             .order = interruption_ == Interruption::kCutoff
                          ? Order::kKey
                          : static_cast<Order>(random() % kOrderCount),
             .flags = random() % 4 == 0 ? uint32_t{TQ_GROUPED} : 0,
             .capacity = random() % 3 == 0 && drive_ != DriveMode::kRun
                             ? 1 + random() % 1000
                             : 0,
             .batch_size =
                 static_cast<uint32_t>(random() % 3 == 0 ? random() % 300 : 0),
             .spans = random() % 2 == 0,
             .execute = [this](tq_worker_t* worker,
                               const Task& task) { Execute(worker, task); },
             .wake = [this](uint32_t index) { wakes_[index].Increment(); }}) {}

  // Returns how many tasks ran.
  uint64_t Run() {
    std::optional<Threads> own_threads;
    if (drive_ == DriveMode::kStart) EXPECT_OK(tq_queue_start(queue_));
    if (drive_ >= DriveMode::kBlocking) {
      std::vector<tq_worker_t*> handles;
      while (handles.size() < wakes_.size()) {
        handles.push_back(queue_.CreateWorker(handles.size()));
      }
      own_threads.emplace(handles.size(), [this, handles](uint32_t index) {
        RunWorker(handles[index]);
      });
    }
    RunInParallel(2, [this](uint32_t index) { Produce(index); });
    const tq_status_t report = drive_ == DriveMode::kRun
                                   ? tq_queue_run(queue_)
                                   : tq_queue_wait_idle(queue_, TQ_FOREVER);
    const bool cancels = interruption_ == Interruption::kCancel ||
                         interruption_ == Interruption::kDiscard;
    EXPECT_STATUS(report, cancels && interrupted_ ? TQ_CANCELLED : TQ_OK);
    queue_.DrainAndJoin();
    queue_.tracker().ExpectEachTaskEndedOnce();
    if (interruption_ == Interruption::kNone) {
      EXPECT_EQ(queue_.tracker().ran(), size_);
    }
    if (interruption_ == Interruption::kDrain) {
      EXPECT_EQ(queue_.tracker().dropped(), 0U);
    }
    return queue_.tracker().ran();
  }

 private:
  static Task MakeTree(uint32_t size, uint64_t entropy) {
    const uint64_t key = Hash(entropy);
    return {.id = size,
            .group = static_cast<uint32_t>(key % kGroupCount),
            .key = key};
  }

  // Each of two producers sends half of the round, in trees of any size.
  void Produce(uint32_t index) {
    Random random(seed_ + index);
    tq_enqueuer_t* enqueuer = nullptr;
    if (index == 1) tq_enqueuer_create(queue_, TQ_ANY_WORKER, &enqueuer);
    for (uint32_t left = (size_ + index) / 2; left > 0;) {
      const Task tree =
          MakeTree(1 + (random() % left >> (4 + random() % 16)), random());
      left -= tree.id;
      const tq_status_t status = enqueuer == nullptr
                                     ? queue_.Submit(tree)
                                     : queue_.Enqueue(enqueuer, {&tree, 1});
      EXPECT_STATUS(status, TQ_OK,
                    interruption_ >= Interruption::kDrain ? TQ_CLOSED : TQ_OK);
      if (status != TQ_OK) break;
      if (random() % 256 == 0) Sleep(random() % (3 * kMillisecond));
    }
    tq_enqueuer_destroy(enqueuer);
  }

  void RunWorker(tq_worker_t* worker) {
    Counter& wakes = wakes_[tq_worker_index(worker)];
    const uint64_t timeout = drive_ == DriveMode::kPolled       ? 0
                             : tq_worker_index(worker) % 2 == 0 ? TQ_FOREVER
                                                                : kMillisecond;
    std::array<Task, 64> buffer;
    for (tq_status_t status = TQ_OK; status != TQ_CLOSED;) {
      const uint64_t seen = wakes.value();
      std::span<Task> output = buffer;
      status = queue_.Take(worker, output, timeout);
      if (status == TQ_PENDING) wakes.WaitForCount(seen + 1);
      for (const Task& task : output) Execute(worker, task);
      if (!output.empty() && output[0].key % 1021 == 0) tq_worker_pause(worker);
    }
    tq_worker_destroy(worker);
  }

  void Execute(tq_worker_t* worker, const Task& task) {
    const uint32_t rest = task.id - 1;
    const uint32_t first = (task.key >> 8 & UINT32_MAX) * (rest + 1) >> 32;
    for (const uint32_t size : {first, rest - first}) {
      if (size == 0) continue;
      EXPECT_STATUS(
          queue_.Push(worker, MakeTree(size, task.key + size)), TQ_OK,
          interruption_ == Interruption::kDiscard ? TQ_CLOSED : TQ_OK);
    }
    const uint64_t random_bits = task.key >> 3;
    if (random_bits % (1 << 15) == 0)
      Sleep((random_bits >> 15) % (2 * kMillisecond));
    if (random_bits % (1 << 12) == 1) std::this_thread::yield();
    if (random_bits % (1 << 8) == 2 &&
        queue_.tracker().ran() >= interrupt_after_)
      Interrupt();
  }

  void Interrupt() {
    if (interrupted_.exchange(true, std::memory_order_relaxed)) return;
    const uint64_t bound = seed_ / 2;
    if (interruption_ == Interruption::kCancel)
      EXPECT_OK(tq_queue_cancel(queue_, TQ_CANCELLED));
    if (interruption_ == Interruption::kCutoff)
      EXPECT_OK(tq_queue_set_cutoff(queue_, &bound));
    if (interruption_ >= Interruption::kDrain) {
      EXPECT_OK(tq_queue_shutdown(queue_, interruption_ == Interruption::kDrain
                                              ? TQ_DRAIN
                                              : TQ_DISCARD));
    }
  }

  const uint32_t size_;
  const DriveMode drive_;
  const Interruption interruption_;
  const uint64_t interrupt_after_;
  const uint64_t seed_;
  std::atomic<bool> interrupted_ = false;
  std::vector<Counter> wakes_;
  Queue queue_;
};

// Waits for `child` with a random timeout, and at random cancels it before or
// after that wait. A child that times out and is not cancelled runs on alone.
void WaitForRandomChild(const Job& child, uint64_t random_bits) {
  constexpr std::array<uint64_t, 8> kTimeouts = {
      TQ_FOREVER,   TQ_FOREVER,         TQ_FOREVER,       TQ_FOREVER,
      kLongTimeout, 200 * kMicrosecond, 5 * kMicrosecond, 0};
  const uint64_t timeout = kTimeouts[random_bits % kTimeouts.size()];
  if ((random_bits >> 3) % 8 == 0) tq_job_cancel(child);
  const tq_status_t status =
      EXPECT_STATUS(child.Wait(timeout), TQ_OK, TQ_CANCELLED,
                    timeout < kLongTimeout ? TQ_TIMED_OUT : TQ_OK);
  if (status == TQ_TIMED_OUT && (random_bits >> 6) % 2 == 0) {
    tq_job_cancel(child);
    EXPECT_STATUS(child.Wait(), TQ_OK, TQ_CANCELLED);
  }
}

// A job that at random yields, blocks, or waits for a child. None needs a spare
// thread in order to finish.
JobSpec MakeRandomJob(Executor& executor, uint64_t random_bits) {
  return {
      .run = [&executor, random_bits](tq_job_t* self) mutable -> tq_status_t {
        random_bits = Hash(random_bits);
        tq_job_t* child = nullptr;
        if (random_bits % 4 == 0) return YieldJob(self);
        if (random_bits % 1024 == 1) Sleep(random_bits % kMillisecond);
        if (random_bits % 4 == 2 &&
            EXPECT_STATUS(
                executor.TrySpawn(MakeRandomJob(executor, random_bits), &child),
                TQ_OK, TQ_CLOSED) == TQ_OK) {
          WaitForRandomChild(Job(child), random_bits >> 16);
        }
        return TQ_OK;
      },
      .priority = static_cast<int64_t>(random_bits >> 62)};
}

// Runs graphs of jobs that also park until a leaf wakes them.
void RunWaitPrograms(uint32_t count, Random& random) {
  std::array<uint8_t, 256> bytes;
  for (uint32_t index = 0; index < count; ++index) {
    std::ranges::generate(bytes, std::ref(random));
    Choices choices(bytes);
    RunWaitProgram(choices);
  }
}

// Returns how many jobs ended.
uint64_t RunExecutorRound(uint32_t threads, uint32_t size, Random& random) {
  Executor executor(
      {.threads = threads,
       .flags = TQ_KEEP_NICE,
       .max_threads = random() % 2 == 0 ? 0 : threads + random() % 3});
  const uint64_t seed = random();
  RunInParallel(2, [&](uint32_t index) {
    std::array<Job, 64> recent;
    for (uint32_t i = index; i < size; i += 2) {
      const uint64_t random_bits = Hash(seed + i);
      Job& job = recent[random_bits % recent.size()];
      if (job != nullptr && (random_bits >> 8) % 4 == 0) tq_job_cancel(job);
      if (job != nullptr && (random_bits >> 10) % 4 == 0) tq_job_wake(job);
      if (job != nullptr && (random_bits >> 12) % 256 == 0) {
        EXPECT_STATUS(job.Wait(), TQ_OK, TQ_CANCELLED);
      }
      job = executor.Spawn(MakeRandomJob(executor, random_bits));
    }
  });
  EXPECT_OK(tq_executor_shutdown(executor, seed % 2));
  EXPECT_OK(tq_executor_join(executor, TQ_FOREVER));
  const tq_executor_stats_t stats = executor.GetStats();
  EXPECT_EQ(stats.queued + stats.running + stats.parked + stats.failed, 0U);
  EXPECT_GE(stats.ended, size);
  return stats.ended;
}

TEST(Soak, AccountsForEveryTask) {
  constexpr std::array<uint32_t, 3> kWorkers = {2, 8, 64};
  const uint64_t target_count =
      GetEnvironmentNumber("TAKEAWAY_TASK_COUNT", 500'000);
  const uint64_t largest_round =
      std::clamp<uint64_t>(target_count / 16, 1, 4'000'000);
  Random random(GetEnvironmentNumber("TAKEAWAY_SEED", 1));
  uint64_t tasks = 0;
  uint64_t jobs = 0;
  for (uint64_t round = 0, tenths = 0; tasks < target_count; ++round) {
    ResetWatchdog();
    const uint32_t workers = kWorkers[round % kWorkers.size()];
    const uint32_t size = 1 + (random() % largest_round >> random() % 8);
    if (round % 8 == 7) {
      jobs += RunExecutorRound(workers, size / 16, random);
      RunWaitPrograms(1 + size / 20'000, random);
    } else {
      tasks += QueueRound(workers, size, random).Run();
    }
    ASSERT_FALSE(HasFailure()) << "in round " << round;
    if (std::exchange(tenths, 10 * tasks / target_count) !=
        10 * tasks / target_count) {
      std::cout << tasks << " tasks and " << jobs << " jobs in " << round + 1
                << " rounds\n"
                << std::flush;
    }
  }
}

}  // namespace
}  // namespace takeaway::test
