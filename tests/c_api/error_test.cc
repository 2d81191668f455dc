// tq_get_last_error after a callback fails. EXPECT_INVALID checks it after
// every TQ_INVALID in the other files.
#include <stdexcept>
#include <string>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"

namespace takeaway::test {
namespace {

TEST(LastError, IsEmptyOnANewThreadAndUnchangedByOtherThreads) {
  EXPECT_INVALID(tq_queue_run(nullptr), "queue");
  const char* message = tq_get_last_error();
  const std::string expected = message;
  RunInParallel(1, [](uint32_t) {
    EXPECT_STREQ(tq_get_last_error(), "");
    EXPECT_INVALID(tq_job_wait(nullptr, 0), "job");
  });
  EXPECT_EQ(message, expected);
  EXPECT_EQ(tq_get_last_error(), expected);
}

TEST_P(AnyWorkers, EachReportOfAFailedTaskHasTheExceptionMessage) {
  const QueueSpec spec = ApplyParams({.execute = [](tq_worker_t*, Task task) {
    throw std::runtime_error("{} %s task " + std::to_string(task.id));
  }});

  // A second report has the second exception's message.
  Queue run_queue(spec);
  Queue started_queue(spec);
  EXPECT_OK(tq_queue_start(started_queue));
  for (const uint32_t id : {1, 2}) {
    const std::string expected = "{} %s task " + std::to_string(id);
    EXPECT_OK(run_queue.Submit(MakeTask(id)));
    EXPECT_FAILED(tq_queue_run(run_queue), expected);
    EXPECT_OK(started_queue.Submit(MakeTask(id)));
    EXPECT_FAILED(tq_queue_wait_idle(started_queue, TQ_FOREVER), expected);
  }

  EXPECT_OK(started_queue.Submit(MakeTask(3)));
  EXPECT_OK(tq_queue_shutdown(started_queue, TQ_DRAIN));
  EXPECT_FAILED(tq_queue_join(started_queue, TQ_FOREVER), "{} %s task 3");

  Queue worker_queue(spec);
  EXPECT_OK(worker_queue.Submit(MakeTask(4)));
  tq_worker_t* worker = worker_queue.CreateWorker(0);
  EXPECT_OK(tq_queue_shutdown(worker_queue, TQ_DRAIN));
  EXPECT_FAILED(tq_worker_run(worker), "{} %s task 4");
}

// The message of task N is the letter 'a' + N, repeated.
TEST_P(AnyWorkers, SimultaneousExceptionsLeaveOneWholeMessage) {
  constexpr uint32_t kLetterCount = 26;
  constexpr size_t kLength = 200;
  Counter barrier;
  Queue queue(ApplyParams({.execute = [&](tq_worker_t*, Task task) {
    barrier.ArriveAndWait(workers());
    throw std::runtime_error(
        std::string(kLength, 'a' + task.id % kLetterCount));
  }}));
  EXPECT_OK(queue.Submit(MakeTasks(workers())));
  EXPECT_FAILED(tq_queue_run(queue));
  const std::string message = tq_get_last_error();
  uint32_t match_count = 0;
  for (uint32_t letter = 0; letter < kLetterCount; ++letter) {
    if (message.contains(std::string(kLength, 'a' + letter))) ++match_count;
  }
  EXPECT_EQ(match_count, 1U) << message;
}

TEST(LastError, EachCallbackOfAQueueReportsItsExceptionMessage) {
  const auto throw_error = [](auto...) -> int {
    throw std::runtime_error("no disk");
  };
  for (const QueueSpec& spec :
       {QueueSpec{.spans = true, .execute = throw_error},
        {.order = Order::kCompare, .compare = throw_error},
        {.drop = throw_error},
        {.on_start = throw_error},
        {.on_stop = throw_error}}) {
    Queue queue(spec);
    EXPECT_OK(queue.Submit(MakeTasks(2)));
    if (!spec.drop) EXPECT_OK(tq_queue_start(queue));
    EXPECT_OK(tq_queue_shutdown(queue, spec.drop ? TQ_DISCARD : TQ_DRAIN));
    EXPECT_FAILED(tq_queue_join(queue, TQ_FOREVER), "no disk");
  }
}

TEST(LastError, DescribesALongOrNonStandardException) {
  Queue queue({.execute = [](tq_worker_t*, Task task) {
    if (task.id == 0) throw task;
    throw std::runtime_error(std::string(100'000, 'x'));
  }});
  EXPECT_OK(queue.Submit(MakeTask(0)));
  EXPECT_FAILED(tq_queue_run(queue), "exception");
  EXPECT_OK(queue.Submit(MakeTask(1)));
  EXPECT_FAILED(tq_queue_run(queue), std::string(200, 'x'));
}

TEST(LastError, AnExecutorHookReportsItsExceptionMessage) {
  const auto throw_error = [](uint32_t, void*) {
    throw std::runtime_error("no disk");
  };
  for (const tq_executor_config_t& config :
       {tq_executor_config_t{.threads = 1, .on_start = throw_error},
        {.threads = 1, .on_stop = throw_error}}) {
    const Executor executor(config);
    EXPECT_OK(tq_executor_shutdown(executor, TQ_DRAIN));
    EXPECT_FAILED(tq_executor_join(executor, TQ_FOREVER), "no disk");
  }
}

TEST(LastError, EachWaitForAFailedJobHasItsMessage) {
  const std::vector<std::pair<JobSpec, const char*>> failures = {
      {{.run = [](tq_job_t*) -> int { throw std::runtime_error("{} %s"); }},
       "{} %s"},
      {{.run = [](tq_job_t*) -> int { throw 7; }}, "exception"},
      {{.run = [](tq_job_t* job) { return tq_job_fail(job, "no disk"); }},
       "no disk"},
      {{.run = [](tq_job_t*) { return 77; }}, "77"},
      {{.done = [](tq_status_t) { throw std::runtime_error("no socket"); }},
       "no socket"}};
  for (const auto& [spec, expected] : failures) {
    Executor executor({.threads = 1});
    Job job;
    const Job parent = executor.Spawn({.run = [&](tq_job_t*) {
      job = executor.Spawn(spec);
      EXPECT_FAILED(job.Wait(), expected);
      return TQ_OK;
    }});
    EXPECT_OK(parent.Wait());
    executor.Destroy();
    RunInParallel(2, [&](uint32_t) { EXPECT_FAILED(job.Wait(), expected); });
  }
}

TEST(LastError, AJobThatFailsWithoutAMessageReplacesTheOldOne) {
  Executor executor({.threads = 1});
  const Job job = executor.Spawn({.run = [](tq_job_t*) { return TQ_FAILED; }});
  EXPECT_INVALID(tq_queue_run(nullptr));
  const std::string old_message = tq_get_last_error();
  EXPECT_STATUS(job.Wait(), TQ_FAILED);
  EXPECT_NE(tq_get_last_error(), old_message);
}

}  // namespace
}  // namespace takeaway::test
