// Bad input gives TQ_INVALID, takes nothing and leaves the handle usable.
#include <array>
#include <cstddef>
#include <cstring>
#include <set>
#include <string>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

int CompareAsEqual(const void* /*a*/, const void* /*b*/, void* /*user*/) {
  return 0;
}
void Execute(tq_worker_t* /*worker*/, void* /*task*/, void* /*user*/) {}
void ExecuteBatch(tq_worker_t* /*worker*/, void* /*tasks*/, size_t /*count*/,
                  void* /*user*/) {}
tq_status_t Succeed(tq_job_t* /*job*/, void* /*user*/) { return TQ_OK; }

constexpr size_t kSize = sizeof(tq_config_t);

// Creates and destroys. Returns the error message, which is empty on success.
template <typename Config, typename Handle>
std::string TryCreate(tq_status_t (*create)(const Config*, Handle**,
                                            tq_error_t*),
                      tq_status_t (*destroy)(Handle*), const void* config) {
  tq_error_t error = {"stale"};
  Handle* handle = nullptr;
  const tq_status_t status =
      create(static_cast<const Config*>(config), &handle, &error);
  if (status != TQ_OK) {
    EXPECT_STREQ(tq_get_last_error(), error.message);
  }
  EXPECT_STATUS(status, error.message[0] == '\0' ? TQ_OK : TQ_INVALID);
  EXPECT_EQ(handle != nullptr, status == TQ_OK);
  if (handle != nullptr) EXPECT_OK(destroy(handle));
  return error.message;
}

std::string GetQueueError(const void* config) {
  return TryCreate(tq_queue_create, tq_queue_destroy, config);
}

std::string GetExecutorError(const void* config) {
  return TryCreate(tq_executor_create, tq_executor_destroy, config);
}

TEST(BadInput, AQueueConfigIsRefusedByTheNameOfItsField) {
  const std::vector<std::pair<const char*, tq_config_t>> cases = {
      {"task_size", {kSize, 0}},
      {"task_size", {kSize, TQ_MAX_TASK_SIZE + 1}},
      {"257", {kSize, TQ_MAX_TASK_SIZE + 1}},
      {"256", {kSize, SIZE_MAX}},
      {"struct_size", {0, 8}},
      {"struct_size", {TQ_MAX_STRUCT_SIZE + 1, 8}},
      {"struct_size", {SIZE_MAX, 8}}};
  for (const auto& [field, config] : cases) {
    ExpectMentions(GetQueueError(&config), field);
  }
  std::vector<std::pair<const char*, tq_config_t>> eight_byte_cases = {
      {"workers", {.workers = TQ_MAX_WORKERS + 1}},
      {"workers", {.workers = UINT32_MAX}},
      {"batch_size", {.batch_size = TQ_MAX_BATCH_SIZE + 1}},
      {"flags", {.flags = TQ_KEEP_NICE}},
      {"flags", {.flags = 1U << 31}},
      {"key_type", {.key_type = TQ_KEY_F64 + 1}},
      {"key_offset", {.key_type = TQ_KEY_U64, .key_offset = 1}},
      {"key_offset", {.key_type = TQ_KEY_F32, .key_offset = 5}},
      {"key_offset", {.key_type = TQ_KEY_U32, .key_offset = UINT32_MAX - 1}},
      {"group_offset", {.flags = TQ_GROUPED, .group_offset = 5}},
      {"group_offset", {.flags = TQ_GROUPED, .group_offset = UINT32_MAX - 1}},
      {"stack_size", {.stack_size = TQ_MAX_STACK_SIZE + 1}},
      {"stack_size", {.stack_size = SIZE_MAX}},
      {"compare", {.key_type = TQ_KEY_U32, .compare = CompareAsEqual}},
      {"TQ_FIFO", {.flags = TQ_FIFO, .key_type = TQ_KEY_U32}},
      {"TQ_FIFO", {.flags = TQ_FIFO, .compare = CompareAsEqual}},
      {"TQ_LOWEST_FIRST", {.flags = TQ_LOWEST_FIRST}},
      {"execute_batch", {.execute = Execute, .execute_batch = ExecuteBatch}}};
  for (auto& [field, config] : eight_byte_cases) {
    config.struct_size = kSize;
    config.task_size = 8;
    ExpectMentions(GetQueueError(&config), field);
  }
  ExpectMentions(GetQueueError(nullptr), "config");
}

TEST(BadInput, AnExecutorConfigIsRefusedByTheNameOfItsField) {
  std::vector<std::pair<const char*, tq_executor_config_t>> cases = {
      {"threads", {.threads = TQ_MAX_WORKERS + 1}},
      {"flags", {.flags = TQ_ONESHOT}},
      {"nice", {.nice = UINT32_MAX}},
      {"nice", {.flags = TQ_KEEP_NICE, .nice = 5}},
      {"reserved", {.reserved = 1}},
      {"max_threads", {.threads = 3, .max_threads = 2}},
      {"max_threads", {.max_threads = TQ_MAX_THREADS + 1}},
      {"65537", {.max_threads = TQ_MAX_THREADS + 1}},
      {"max_threads", {.max_threads = (size_t{1} << 32) + TQ_MAX_WORKERS}},
      {"max_threads", {.max_threads = SIZE_MAX}},
      {"stack_size", {.stack_size = TQ_MAX_STACK_SIZE + 1}}};
  for (auto& [field, config] : cases) {
    config.struct_size = sizeof config;
    ExpectMentions(GetExecutorError(&config), field);
  }
  ExpectMentions(GetExecutorError(nullptr), "config");
}

TEST(BadInput, TheLimitsThemselvesAreAllowed) {
  const tq_config_t config = {.struct_size = kSize,
                              .task_size = TQ_MAX_TASK_SIZE,
                              .capacity = SIZE_MAX,
                              .workers = TQ_MAX_WORKERS,
                              .batch_size = TQ_MAX_BATCH_SIZE,
                              .flags = TQ_GROUPED,
                              .key_type = TQ_KEY_F64,
                              .key_offset = TQ_MAX_TASK_SIZE - 8,
                              .group_offset = TQ_MAX_TASK_SIZE - 4,
                              .stack_size = TQ_MAX_STACK_SIZE};
  EXPECT_EQ(GetQueueError(&config), "");
  for (const size_t max_threads : {2, TQ_MAX_THREADS}) {
    const tq_executor_config_t executor_config = {
        .struct_size = sizeof executor_config,
        .threads = 2,
        .max_threads = max_threads};
    EXPECT_EQ(GetExecutorError(&executor_config), "");
  }
}

// A struct as an older or newer client has it, in a block of just that size.
template <typename Struct>
std::vector<char> ResizeStruct(Struct value, size_t size) {
  value.struct_size = size;
  std::vector<char> bytes(size);
  std::memcpy(bytes.data(), &value, std::min(size, sizeof value));
  return bytes;
}

TEST(StructSize, MissingBytesReadAsZeroAndUnknownOnesMustBeZero) {
  const Executor executor({.threads = 1});
  const auto spawn = [&](const std::vector<char>& spec) {
    return tq_executor_spawn(
        executor, reinterpret_cast<const tq_job_spec_t*>(spec.data()), nullptr);
  };
  for (const size_t size : {16, 200, TQ_MAX_STRUCT_SIZE}) {
    auto queue_config = ResizeStruct(tq_config_t{.task_size = 8}, size);
    auto executor_config = ResizeStruct(tq_executor_config_t{}, size);
    auto spec = ResizeStruct(tq_job_spec_t{.run = Succeed}, size);
    EXPECT_EQ(GetQueueError(queue_config.data()), "");
    EXPECT_EQ(GetExecutorError(executor_config.data()), "");
    EXPECT_OK(spawn(spec));
    if (size < kSize) continue;
    queue_config.back() = executor_config.back() = spec.back() = 1;
    ExpectMentions(GetQueueError(queue_config.data()), "struct_size");
    ExpectMentions(GetExecutorError(executor_config.data()), "struct_size");
    EXPECT_INVALID(spawn(spec), "struct_size");
  }
}

TEST(StructSize, StatisticsFillWhatFitsAndZeroTheRest) {
  Queue queue({});
  const Executor executor({.threads = 1});
  EXPECT_OK(queue.Submit(MakeTasks(3)));
  for (const size_t words : {2, 20}) {
    std::array<uint64_t, 21> queue_stats;
    queue_stats.fill(UINT64_MAX);
    queue_stats[0] = words * sizeof(uint64_t);
    auto executor_stats = queue_stats;
    EXPECT_OK(tq_queue_stats(queue, TQ_ALL_WORKERS,
                             reinterpret_cast<tq_stats_t*>(&queue_stats)));
    EXPECT_OK(tq_executor_stats(
        executor, reinterpret_cast<tq_executor_stats_t*>(&executor_stats)));
    EXPECT_EQ(queue_stats[1], 3U);
    queue_stats[1] = 0;
    for (const auto& stats : {queue_stats, executor_stats}) {
      EXPECT_EQ(stats[0], words * sizeof(uint64_t));
      EXPECT_EQ(stats[words - 1], 0U);
      EXPECT_EQ(stats[words], UINT64_MAX);
    }
  }
}

TEST(BadInput, NullHandlesAreRefusedOrIgnored) {
  Task task = {};
  size_t count = 0;
  tq_worker_t* worker = nullptr;
  tq_enqueuer_t* enqueuer = nullptr;
  tq_stats_t stats = {sizeof stats};
  tq_executor_stats_t executor_stats = {sizeof executor_stats};
  const tq_job_spec_t spec = {sizeof spec, Succeed};
  EXPECT_INVALID(tq_queue_destroy(nullptr), "queue", "null");
  EXPECT_INVALID(tq_queue_submit(nullptr, &task, 1, 0), "queue", "null");
  EXPECT_INVALID(tq_queue_run(nullptr), "queue", "null");
  EXPECT_INVALID(tq_queue_start(nullptr), "queue", "null");
  EXPECT_INVALID(tq_queue_wait_idle(nullptr, 0), "queue", "null");
  EXPECT_INVALID(tq_queue_cancel(nullptr, TQ_CANCELLED), "queue", "null");
  EXPECT_INVALID(tq_queue_set_cutoff(nullptr, &task.key), "queue", "null");
  EXPECT_INVALID(tq_queue_shutdown(nullptr, TQ_DRAIN), "queue", "null");
  EXPECT_INVALID(tq_queue_join(nullptr, 0), "queue", "null");
  EXPECT_INVALID(tq_queue_stats(nullptr, 0, &stats), "queue", "null");
  EXPECT_INVALID(tq_queue_timeline_start(nullptr, 0), "queue", "null");
  EXPECT_INVALID(tq_queue_timeline_stop(nullptr), "queue", "null");
  EXPECT_INVALID(tq_queue_timeline_write(nullptr, "unused", nullptr), "queue",
                 "null");
  EXPECT_INVALID(tq_worker_create(nullptr, 0, &worker), "queue", "null");
  EXPECT_INVALID(tq_worker_push(nullptr, &task), "worker", "null");
  EXPECT_INVALID(tq_worker_push_many(nullptr, &task, 1), "worker", "null");
  EXPECT_INVALID(tq_worker_next(nullptr, &task), "worker", "null");
  EXPECT_INVALID(tq_worker_take(nullptr, &task, 1, &count, 0), "worker",
                 "null");
  EXPECT_INVALID(tq_worker_run(nullptr), "worker", "null");
  EXPECT_INVALID(tq_enqueuer_create(nullptr, 0, &enqueuer), "queue", "null");
  EXPECT_INVALID(tq_enqueuer_push(nullptr, &task, 1, 0), "enqueuer", "null");
  EXPECT_INVALID(tq_executor_spawn(nullptr, &spec, nullptr), "executor",
                 "null");
  EXPECT_INVALID(tq_executor_shutdown(nullptr, TQ_DRAIN), "executor", "null");
  EXPECT_INVALID(tq_executor_join(nullptr, 0), "executor", "null");
  EXPECT_INVALID(tq_executor_destroy(nullptr), "executor", "null");
  EXPECT_INVALID(tq_executor_stats(nullptr, &executor_stats), "executor",
                 "null");
  EXPECT_INVALID(tq_executor_timeline_start(nullptr, 0), "executor", "null");
  EXPECT_INVALID(tq_executor_timeline_stop(nullptr), "executor", "null");
  EXPECT_INVALID(tq_executor_timeline_write(nullptr, "unused", nullptr),
                 "executor", "null");
  EXPECT_INVALID(tq_job_wait(nullptr, 0), "job", "null");
  EXPECT_INVALID(tq_job_fail(nullptr, "message"), "job", "null");
  EXPECT_INVALID(tq_completions_create(nullptr, nullptr), "completions",
                 "null");
  EXPECT_INVALID(tq_completions_destroy(nullptr), "completions", "null");
  tq_worker_destroy(nullptr);
  tq_worker_pause(nullptr);
  tq_worker_index(nullptr);
  tq_enqueuer_destroy(nullptr);
  tq_job_cancel(nullptr);
  tq_job_wake(nullptr);
  tq_job_retain(nullptr);
  tq_job_release(nullptr);
  EXPECT_EQ(tq_queue_workers(nullptr), 0U);
  EXPECT_EQ(tq_executor_threads(nullptr), 0U);
  EXPECT_EQ(tq_worker_queue(nullptr), nullptr);
  EXPECT_EQ(tq_job_executor(nullptr), nullptr);
  EXPECT_EQ(tq_job_cancel_requested(nullptr), 0);
  EXPECT_STREQ(tq_job_message(nullptr), "");
  EXPECT_EQ(tq_completions_fd(nullptr), -1);
  EXPECT_EQ(tq_completions_dispatch(nullptr, 1), 0U);
}

TEST_P(SingleWorker, BadArgumentsTakeNothingAndLeaveTheQueueUsable) {
  Queue queue(ApplyParams({}));
  tq_worker_t* worker = queue.CreateWorker(0);
  tq_enqueuer_t* enqueuer = queue.CreateEnqueuer();
  Task task = {};
  // A batch in progress, so that the fast paths are the ones that check.
  EXPECT_OK(queue.PushMany(worker, MakeTasks(1001)));
  EXPECT_OK(queue.Next(worker, task));

  const tq_config_t config = {kSize, 8};
  EXPECT_INVALID(tq_queue_create(&config, nullptr, nullptr), "queue", "null");
  for (const auto& [tasks, count] :
       {std::pair<const Task*, size_t>(nullptr, 1),
        {&task, SIZE_MAX},
        {&task, SIZE_MAX / sizeof task + 2},
        {&task, TQ_MAX_CALL_BYTES / sizeof task + 1}}) {
    const char* name = tasks == nullptr ? "tasks" : "count";
    const std::string value = tasks == nullptr ? "null" : std::to_string(count);
    EXPECT_INVALID(tq_queue_submit(queue, tasks, count, 0), name, value);
    EXPECT_INVALID(tq_worker_push_many(worker, tasks, count), name, value);
    EXPECT_INVALID(tq_enqueuer_push(enqueuer, tasks, count, 0), name, value);
  }
  EXPECT_OK(tq_queue_submit(queue, &task, 0, 0));
  EXPECT_OK(tq_worker_push_many(worker, &task, 0));
  EXPECT_OK(tq_enqueuer_push(enqueuer, &task, 0, 0));

  size_t count = 0;
  EXPECT_INVALID(tq_worker_push(worker, nullptr), "task", "null");
  EXPECT_INVALID(tq_worker_next(worker, nullptr), "task", "null");
  EXPECT_INVALID(tq_worker_take(worker, nullptr, 1, &count, 0), "tasks",
                 "null");
  EXPECT_INVALID(tq_worker_take(worker, &task, 0, &count, 0), "max", "0");
  EXPECT_INVALID(tq_worker_take(worker, &task, 1, nullptr, 0), "count", "null");

  tq_worker_t* other = nullptr;
  tq_enqueuer_t* other_enqueuer = nullptr;
  for (const uint32_t index : {0U, 1U, TQ_ANY_WORKER}) {
    EXPECT_INVALID(tq_worker_create(queue, index, &other), "index",
                   std::to_string(index));
  }
  EXPECT_INVALID(tq_worker_create(queue, 0, nullptr), "worker", "null");
  EXPECT_INVALID(tq_enqueuer_create(queue, 1, &other_enqueuer), "worker", "1");
  EXPECT_INVALID(tq_enqueuer_create(queue, 0, nullptr), "enqueuer", "null");

  EXPECT_INVALID(tq_queue_cancel(queue, TQ_OK), "reason", "TQ_OK");
  EXPECT_INVALID(tq_queue_shutdown(queue, TQ_DISCARD + 1), "mode", "2");
  EXPECT_INVALID(
      tq_queue_set_cutoff(queue, order() == Order::kKey ? nullptr : &task.key),
      "key");

  tq_stats_t stats = {sizeof stats};
  EXPECT_INVALID(tq_queue_stats(queue, 1, &stats), "worker", "1");
  EXPECT_INVALID(tq_queue_stats(queue, 0, nullptr), "stats", "null");
  for (const size_t size : {0, TQ_MAX_STRUCT_SIZE + 1}) {
    stats.struct_size = size;
    EXPECT_INVALID(tq_queue_stats(queue, 0, &stats), "struct_size",
                   std::to_string(size));
  }
  EXPECT_INVALID(tq_queue_timeline_start(queue, TQ_MAX_TIMELINE_EVENTS + 1),
                 "events", std::to_string(TQ_MAX_TIMELINE_EVENTS + 1));

  EXPECT_EQ(queue.PollAll(worker).size(), 1000U);
}

TEST(BadInput, BadArgumentsLeaveTheExecutorUsable) {
  Executor executor({.threads = 1});
  const tq_executor_config_t config = {sizeof config};
  const tq_job_spec_t without_run = {sizeof without_run};
  const tq_job_spec_t without_size = {0, Succeed};
  tq_executor_stats_t stats = {};
  EXPECT_INVALID(tq_executor_create(&config, nullptr, nullptr), "executor",
                 "null");
  EXPECT_INVALID(tq_executor_spawn(executor, nullptr, nullptr), "spec", "null");
  EXPECT_INVALID(tq_executor_spawn(executor, &without_run, nullptr), "run",
                 "null");
  EXPECT_INVALID(tq_executor_spawn(executor, &without_size, nullptr),
                 "struct_size", "0");
  EXPECT_INVALID(tq_executor_shutdown(executor, TQ_DISCARD + 1), "mode", "2");
  EXPECT_INVALID(tq_executor_stats(executor, nullptr), "stats", "null");
  EXPECT_INVALID(tq_executor_stats(executor, &stats), "struct_size", "0");
  EXPECT_INVALID(
      tq_executor_timeline_start(executor, TQ_MAX_TIMELINE_EVENTS + 1),
      "events");
  const Job job = executor.Spawn({});
  EXPECT_OK(job.Wait());
  EXPECT_INVALID(tq_job_fail(job, "outside run"), "run");
}

TEST(BadInput, RunAndStartNeedACallback) {
  const tq_config_t config = {kSize, 8};
  tq_queue_t* queue = nullptr;
  tq_worker_t* worker = nullptr;
  EXPECT_OK(tq_queue_create(&config, &queue, nullptr));
  EXPECT_INVALID(tq_queue_run(queue), "execute");
  EXPECT_INVALID(tq_queue_start(queue), "execute");
  EXPECT_OK(tq_worker_create(queue, 0, &worker));
  EXPECT_INVALID(tq_worker_run(worker), "execute");
  EXPECT_OK(tq_queue_destroy(queue));
}

TEST_P(AnyWorkers, TheThreeWaysToDriveAQueueDoNotMix) {
  const std::array<tq_status_t (*)(tq_queue_t*), 3> drive_functions = {
      tq_queue_run, tq_queue_start, [](tq_queue_t* queue) {
        tq_worker_t* worker = nullptr;
        return tq_worker_create(queue, 0, &worker);
      }};
  for (const auto first : drive_functions) {
    const Queue queue(ApplyParams({}));
    EXPECT_OK(first(queue));
    for (const auto second : drive_functions) {
      if (first == tq_queue_run && second == first) {
        EXPECT_OK(second(queue));
      } else {
        EXPECT_INVALID(second(queue));
      }
    }
  }
}

TEST_P(AnyWorkers, TwoRunsCannotOverlap) {
  Queue queue(ApplyParams({.execute = [&](tq_worker_t*, Task) {
    RunInParallel(1, [&](uint32_t) { EXPECT_INVALID(tq_queue_run(queue)); });
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
}

TEST_P(SingleWorker, InsideExecuteAWorkerOnlyPushes) {
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    queue.PushChildren(worker, task, 1000);
    Task other;
    EXPECT_INVALID(queue.Next(worker, other));
    EXPECT_INVALID(queue.Poll(worker, other));
    EXPECT_INVALID(tq_worker_run(worker));
    tq_worker_pause(worker);
    tq_worker_destroy(worker);
  }}));
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_OK(tq_queue_run(queue));
  EXPECT_EQ(queue.tracker().ran(), 1000U);
}

TEST(Status, EachHasItsOwnTextAndNoneIsNull) {
  std::set<std::string> texts;
  for (tq_status_t status = TQ_OK; status <= TQ_SYSTEM + 1; ++status) {
    EXPECT_TRUE(texts.insert(tq_status_string(status)).second) << status;
  }
  EXPECT_STREQ(tq_status_string(INT32_MIN), tq_status_string(INT32_MAX));
}

}  // namespace
}  // namespace takeaway::test
