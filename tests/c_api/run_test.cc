// tq_queue_run: every task once, in any configuration, through either callback.
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "tests/c_api/fixtures.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

TEST_P(AnyWorkersAndOrder, RunsEveryDescendantOnce) {
  constexpr uint32_t kSize = 4000;
  for (const bool spans : {false, true}) {
    for (const uint32_t batch_size : {0, 1, 7, TQ_MAX_BATCH_SIZE}) {
      Queue queue(ApplyParams({.batch_size = batch_size,
                               .spans = spans,
                               .execute = [&](tq_worker_t* worker, Task task) {
                                 queue.PushChildren(worker, task, kSize);
                               }}));
      EXPECT_OK(queue.Submit(MakeTask(0)));
      EXPECT_OK(tq_queue_run(queue));
      EXPECT_EQ(queue.tracker().ran(), kSize);
    }
  }
}

TEST_P(AnyWorkersAndOrder, BurstsUnderStealingRunEachTaskOnce) {
  constexpr uint32_t kBursts = 30;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    if (task.id >= kBursts) return;
    const uint32_t size = 1U << (task.key % 13);
    EXPECT_OK(queue.Push(worker, MakeTask(task.id + 1)));
    EXPECT_OK(queue.PushMany(worker, MakeTasks(size, (task.id + 1) << 16)));
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), queue.tracker().accepted());
}

TEST_P(AnyWorkersAndOrder, RunsRepeatOnTheSameThreads) {
  Counter started;
  Queue queue(ApplyParams(
      {.execute = [&](tq_worker_t* worker,
                      Task task) { queue.PushChildren(worker, task, 15); },
       .on_start = [&](uint32_t) { started.Increment(); }}));
  for (uint32_t round = 1; round <= ScaleRounds(100); ++round) {
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_run(queue));
    ASSERT_EQ(queue.tracker().ran(), 15 * round);
  }
  queue.Destroy();
  EXPECT_EQ(started.value(), workers() - 1);
}

TEST_P(AnyWorkers, NoTaskRunsBetweenRuns) {
  Queue queue(ApplyParams({}));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_OK(queue.Submit(MakeTasks(100)));
  WaitUntilOtherThreadsSleep();
  EXPECT_EQ(queue.tracker().ran(), 0U);
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), 100U);
}

TEST_P(AnyWorkersAndOrder, SubmitsThatRaceRunsAreNeverLost) {
  constexpr uint32_t kCount = 2000;
  Queue queue(ApplyParams({}));
  Threads producer(1, [&](uint32_t) {
    for (const Task& task : MakeTasks(kCount)) EXPECT_OK(queue.Submit(task));
  });
  while (queue.tracker().ran() < kCount) EXPECT_OK(tq_queue_run(queue));
}

TEST_P(AnyWorkers, TheCallerOfRunIsWorkerZero) {
  const std::thread::id caller = std::this_thread::get_id();
  Counter barrier;
  std::vector<int> visits(workers());
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task) {
    const uint32_t index = tq_worker_index(worker);
    EXPECT_EQ(index == 0, std::this_thread::get_id() == caller);
    EXPECT_TRUE(tq_worker_queue(worker) == queue);
    ++visits.at(index);
    barrier.ArriveAndWait(workers());
  }}));
  EXPECT_EQ(tq_queue_workers(queue), workers());
  EXPECT_OK(queue.Submit(MakeTasks(workers())));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_TRUE(visits == std::vector<int>(workers(), 1));
}

// The memory is not atomic, so ThreadSanitizer checks the promised ordering.
TEST_P(AnyWorkersAndOrder, APushHappensBeforeItsTaskAndATaskBeforeTheReport) {
  constexpr uint32_t kSize = (1 << 13) - 1;
  std::vector<uint32_t> depths(kSize);
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    depths[task.id] = task.id == 0 ? 1 : depths[(task.id - 1) / 2] + 1;
    queue.PushChildren(worker, task, kSize);
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(std::accumulate(depths.begin(), depths.end(), 0U), 12 * 8192U + 1);
}

TEST_P(AnyWorkersAndOrder, ATaskStaysInPlaceAcrossItsPushes) {
  for (const bool spans : {false, true}) {
    Queue queue(ApplyParams(
        {.spans = spans, .execute = [&](tq_worker_t* worker, const Task& task) {
           const Task before = task;
           if (task.id < 10) {
             EXPECT_OK(queue.PushMany(worker, MakeTasks(1000, 100)));
           }
           // Pushing the task itself reads from the library's own buffer.
           if (task.id == 10 && queue.tracker().ran() < 100) {
             EXPECT_OK(queue.Push(worker, task));
           }
           EXPECT_EQ(std::memcmp(&before, &task, sizeof task), 0);
         }}));
    EXPECT_OK(queue.Submit(MakeTasks(11)));
    EXPECT_OK(tq_queue_run(queue));
  }
}

TEST_P(AnyWorkers, AOneShotQueueRunsOnce) {
  Queue queue(ApplyParams({.flags = TQ_ONESHOT}));
  EXPECT_OK(queue.Submit(MakeTasks(100)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), 100U);
  EXPECT_STATUS(queue.Submit(MakeTask(0)), TQ_CLOSED);
  EXPECT_STATUS(tq_queue_run(queue), TQ_CLOSED);
  EXPECT_OK(tq_queue_join(queue, TQ_FOREVER));
}

TEST_P(AnyWorkersAndOrder, AThrowingTaskFailsTheRunAndTheOthersStillRun) {
  Queue queue(ApplyParams({.execute = [](tq_worker_t*, Task task) {
    if (task.id == 500) throw std::runtime_error("a task failed");
    if (task.id == 600) throw 600;
  }}));
  EXPECT_OK(queue.Submit(MakeTasks(1000)));
  EXPECT_STATUS(tq_queue_run(queue), TQ_FAILED);
  EXPECT_EQ(queue.tracker().ran(), 1000U);
  EXPECT_OK(queue.Submit(MakeTasks(100)));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(AnyWorkers, AThrowingComparatorFailsTheRunAndLosesNothing) {
  std::atomic<uint32_t> calls = 0;
  Queue queue({.workers = workers(),
               .order = Order::kCompare,
               .compare = [&](const Task& a, const Task& b) {
                 if (++calls % 1000 == 0) throw std::runtime_error("compare");
                 return a.key > b.key ? 1 : -1;
               }});
  EXPECT_OK(queue.Submit(MakeTasks(5000)));
  EXPECT_STATUS(tq_queue_run(queue), TQ_FAILED);
  EXPECT_EQ(queue.tracker().ran(), 5000U);
}

TEST_P(AnyWorkers, AThrowingDropOrHookIsReported) {
  const auto fail = [](auto) { throw std::runtime_error("callback"); };
  for (const QueueSpec& spec :
       {QueueSpec{.drop = fail}, {.on_start = fail}, {.on_stop = fail}}) {
    Queue queue(ApplyParams(spec));
    EXPECT_OK(queue.Submit(MakeTasks(100)));
    if (spec.drop) {
      EXPECT_OK(tq_queue_shutdown(queue, TQ_DISCARD));
    } else {
      EXPECT_OK(tq_queue_start(queue));
      EXPECT_OK(tq_queue_shutdown(queue, TQ_DRAIN));
    }
    EXPECT_STATUS(tq_queue_join(queue, TQ_FOREVER), TQ_FAILED);
  }
}

TEST_P(AnyWorkers, AnInconsistentComparatorCostsOnlyOrder) {
  constexpr uint32_t kSize = 4000;
  std::atomic<uint64_t> calls = 0;
  const std::array<std::function<int(const Task&, const Task&)>, 5>
      comparators = {
          [](Task a, Task b) { return b.group <= a.group ? 1 : 0; },
          [](Task, Task) { return 1; }, [](Task, Task) { return -1; },
          [](Task, Task) { return 0; },
          [&](Task, Task) { return static_cast<int>(Hash(++calls)); }};
  for (const auto& comparator : comparators) {
    Queue queue(
        {.workers = workers(),
         .order = Order::kCompare,
         .execute = [&](tq_worker_t* worker,
                        Task task) { queue.PushChildren(worker, task, kSize); },
         .compare = comparator});
    EXPECT_OK(queue.Submit(MakeTasks(kSize / 2, kSize / 2 - 1)));
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_run(queue));
    EXPECT_EQ(queue.tracker().ran(), queue.tracker().accepted());
  }
}

// Each task owns a node until it ends. The flags catch what they can without
// AddressSanitizer.
TEST_P(AnyWorkers, TheComparatorSeesOnlyQueuedTasks) {
  constexpr uint32_t kSize = 10'000;
  std::vector<std::unique_ptr<uint64_t>> nodes(kSize);
  const auto make = [&](uint32_t id) {
    nodes[id] = std::make_unique<uint64_t>(Hash(id));
    return MakeTask(id);
  };
  Queue queue({.workers = workers(),
               .order = Order::kCompare,
               .execute =
                   [&](tq_worker_t* worker, Task task) {
                     nodes[task.id].reset();
                     for (uint32_t id = 3 * task.id + 1;
                          id <= 3 * task.id + 3 && id < kSize; ++id) {
                       EXPECT_OK(queue.Push(worker, make(id)));
                     }
                   },
               .compare =
                   [&](const Task& a, const Task& b) {
                     if (!nodes[a.id] || !nodes[b.id]) {
                       throw std::logic_error("compared a task that has left");
                     }
                     return *nodes[a.id] > *nodes[b.id] ? 1 : -1;
                   }});
  EXPECT_OK(queue.Submit(make(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), kSize);
}

TEST_P(AnyWorkers, ATaskMayRunAnotherQueue) {
  Queue outer(ApplyParams({.execute = [](tq_worker_t*, Task) {
    Queue inner({.workers = 2, .capacity = 10});
    EXPECT_OK(inner.Submit(MakeTasks(10)));
    EXPECT_OK(tq_queue_run(inner));
    EXPECT_EQ(inner.tracker().ran(), 10U);
  }}));
  EXPECT_OK(outer.Submit(MakeTasks(20)));
  EXPECT_OK(tq_queue_run(outer));
}

TEST(Run, WorksWithAThousandWorkers) {
  Queue queue({.workers = 1024, .execute = [&](tq_worker_t* worker, Task task) {
                 queue.PushChildren(worker, task, 10'000);
               }});
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), 10'000U);
}

// Tasks of any size, each filled with bytes that follow from its first.
struct SizedTasks {
  static constexpr size_t kCount = 512;

  static void Check(tq_worker_t* /*worker*/, void* task, void* user) {
    auto& self = *static_cast<SizedTasks*>(user);
    const auto* bytes = static_cast<const uint8_t*>(task);
    const size_t alignment = std::min<size_t>(self.size & -self.size, 16);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(task) % alignment, 0U);
    EXPECT_EQ(std::memcmp(task, self.GetTask(bytes[0]), self.size), 0);
    ++self.seen[bytes[0]];
  }

  static void CheckSpan(tq_worker_t* worker, void* tasks, size_t count,
                        void* user) {
    const size_t size = static_cast<SizedTasks*>(user)->size;
    for (size_t i = 0; i < count; ++i) {
      Check(worker, static_cast<uint8_t*>(tasks) + i * size, user);
    }
  }

  // Odd addresses: the caller's buffers need no alignment.
  uint8_t* GetTask(size_t index) { return &storage[1 + index * size]; }

  size_t size;
  std::vector<uint8_t> storage = std::vector<uint8_t>(1 + kCount * size);
  std::array<std::atomic<int>, 256> seen{};
};

void RunTasksOfSize(size_t size, uint32_t workers, Order order) {
  SizedTasks tasks = {.size = size};
  for (size_t i = 0; i < SizedTasks::kCount; ++i) {
    std::iota(tasks.GetTask(i), tasks.GetTask(i) + size,
              static_cast<uint8_t>(i));
  }
  tq_config_t config = {.struct_size = sizeof config,
                        .task_size = size,
                        .workers = workers,
                        .user = &tasks};
  if (order == Order::kOldest) config.flags = TQ_FIFO;
  if (order == Order::kKey && size >= 4) {
    config.key_type = TQ_KEY_U32;
    config.key_offset = size - 4;
  }
  if (order == Order::kCompare) {
    config.compare = [](const void* a, const void* b, void*) {
      return std::memcmp(a, b, 1);
    };
  }
  if (size % 3 == 0) {
    config.execute_batch = SizedTasks::CheckSpan;
  } else {
    config.execute = SizedTasks::Check;
  }
  tq_queue_t* queue = nullptr;
  EXPECT_OK(tq_queue_create(&config, &queue, nullptr));
  EXPECT_OK(tq_queue_submit(queue, tasks.GetTask(0), SizedTasks::kCount, 0));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_OK(tq_queue_destroy(queue));
  EXPECT_EQ(std::count(tasks.seen.begin(), tasks.seen.end(), 2), 256);
}

TEST_P(AnyWorkersAndOrder, TasksOfEverySizeArriveWholeAndAligned) {
  for (size_t size = 1; size <= TQ_MAX_TASK_SIZE; ++size) {
    // One worker tests every size; more workers test the specialised sizes.
    if (workers() == 1 || size == 8 || size == 16 || size == 32 ||
        size == 255) {
      SCOPED_TRACE(size);
      RunTasksOfSize(size, workers(), order());
    }
  }
}

}  // namespace
}  // namespace takeaway::test
