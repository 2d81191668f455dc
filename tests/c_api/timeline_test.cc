// The timeline, read back with a strict JSON parser.
#include <jansson.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <memory>
#include <string>

#include "tests/c_api/fixtures.h"
#include "tests/support/executor.h"
#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace takeaway::test {
namespace {

struct Trace {
  std::map<std::string, int> events;  // by name
  std::map<int64_t, int> per_thread;
  std::vector<std::string> thread_names;
};

std::string GetString(const json_t* object, const char* key) {
  const char* text = json_string_value(json_object_get(object, key));
  EXPECT_NE(text, nullptr) << "no string named " << key;
  return text == nullptr ? "" : text;
}

void AddEvent(const json_t* event, Trace& trace) {
  EXPECT_TRUE(json_is_integer(json_object_get(event, "pid")));
  const std::string name = GetString(event, "name");
  const std::string phase = GetString(event, "ph");
  if (name == "thread_name") {
    trace.thread_names.push_back(
        GetString(json_object_get(event, "args"), "name"));
  }
  if (phase == "M") return;
  EXPECT_TRUE(json_is_number(json_object_get(event, "ts")));
  const json_t* duration = json_object_get(event, "dur");
  EXPECT_EQ(json_is_number(duration), phase == "X");
  EXPECT_GE(json_number_value(duration), 0);
  ++trace.events[name];
  ++trace.per_thread[json_integer_value(json_object_get(event, "tid"))];
}

template <typename Handle>
Trace ReadTrace(tq_status_t (*write)(Handle*, const char*, tq_error_t*),
                std::type_identity_t<Handle*> handle) {
  const std::string path =
      testing::TempDir() + "timeline" + std::to_string(getpid()) + ".json";
  tq_error_t error = {"stale"};
  EXPECT_OK(write(handle, path.c_str(), &error));
  EXPECT_STREQ(error.message, "");
  json_error_t parse_error;
  const std::unique_ptr<json_t, void (*)(json_t*)> root(
      json_load_file(path.c_str(), JSON_REJECT_DUPLICATES, &parse_error),
      json_decref);
  std::remove(path.c_str());
  const json_t* events = json_object_get(root.get(), "traceEvents");
  EXPECT_TRUE(json_is_array(events)) << parse_error.text;
  Trace trace;
  for (size_t i = 0; i < json_array_size(events); ++i) {
    AddEvent(json_array_get(events, i), trace);
  }
  return trace;
}

Trace ReadTrace(const Queue& queue) {
  return ReadTrace(tq_queue_timeline_write, queue);
}

TEST(Timeline, RecordsBatchesStealsRescuesAndSleeps) {
  Counter finished;
  Queue queue({.workers = 2, .execute = [&](tq_worker_t* worker, Task task) {
                 if (task.id == 0) {
                   const uint64_t target = finished.value() + 1000;
                   EXPECT_OK(queue.PushMany(worker, MakeTasks(1000, 1)));
                   finished.WaitForCount(target);
                 }
                 finished.Increment();
               }});
  EXPECT_OK(tq_queue_timeline_start(queue, 0));
  EXPECT_OK(tq_queue_start(queue));
  while (queue.GetStats().steals == 0) {
    WaitUntilOtherThreadsSleep();
    EXPECT_OK(queue.Submit(MakeTask(0)));
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
    EXPECT_OK(queue.Submit(MakeTasks(10'000, 1)));
    EXPECT_OK(tq_queue_wait_idle(queue, TQ_FOREVER));
  }
  Trace trace = ReadTrace(queue);
  for (const char* name : {"batch", "steal", "rescue", "sleep"}) {
    EXPECT_GT(trace.events[name], 0) << name;
  }
  EXPECT_EQ(trace.per_thread.size(), 2U);
  EXPECT_EQ(trace.thread_names.size(), 2U);
}

TEST(Timeline, KeepsOnlyTheLatestEventsBetweenStartAndStop) {
  Queue queue({.batch_size = 1});
  const auto batches_after_running = [&](uint32_t tasks) {
    EXPECT_OK(queue.Submit(MakeTasks(tasks)));
    EXPECT_OK(tq_queue_run(queue));
    return ReadTrace(queue).events["batch"];
  };
  EXPECT_OK(tq_queue_timeline_start(queue, 100));
  const int few = batches_after_running(10);
  EXPECT_GT(few, 0);
  EXPECT_OK(tq_queue_timeline_stop(queue));
  EXPECT_EQ(batches_after_running(10), few);
  EXPECT_OK(tq_queue_timeline_start(queue, 100));
  EXPECT_TRUE(ReadTrace(queue).events.empty());
  const int many = batches_after_running(10'000);
  EXPECT_GT(many, few);
  EXPECT_LE(many, 100);
}

TEST_P(AnyWorkers, TheTimelineIsRestartedAndWrittenWhileTasksRun) {
  Queue queue(ApplyParams({.execute = [&](tq_worker_t* worker, Task task) {
    queue.Push(worker, task);
    if (task.id == 0) std::this_thread::yield();
  }}));
  EXPECT_OK(queue.Submit(MakeTasks(4)));
  EXPECT_OK(tq_queue_start(queue));
  for (int round = 0; round < 20; ++round) {
    const int events = 1 + 7 * round;
    EXPECT_OK(tq_queue_timeline_start(queue, events));
    Trace trace;
    WAIT_UNTIL(!(trace = ReadTrace(queue)).per_thread.empty());
    for (const auto& [thread, count] : trace.per_thread) {
      EXPECT_LE(count, events);
    }
    if (round % 2 == 0) EXPECT_OK(tq_queue_timeline_stop(queue));
  }
}

TEST(Timeline, AnyNameStaysText) {
  for (const std::string name :
       {"\"}],\\", "a\tb\n\x01", "\xc3\xa9t\xc3\xa9"}) {
    const Queue queue({.name = name.c_str()});
    EXPECT_OK(tq_queue_timeline_start(queue, 0));
    EXPECT_EQ(ReadTrace(queue).thread_names.at(0), name + "-0");
  }
  // Not UTF-8; and UTF-8 that truncation to 15 bytes could split.
  for (const char* name : {"\xff\xc3", "twelve-bytes\xe2\x82\xac"}) {
    const Queue queue({.name = name});
    EXPECT_OK(tq_queue_timeline_start(queue, 0));
    EXPECT_EQ(ReadTrace(queue).thread_names.size(), 1U);
  }
}

TEST(Timeline, AFailedWriteNamesItsCause) {
  const Queue queue({});
  tq_error_t error;
  EXPECT_INVALID(tq_queue_timeline_write(queue, "never-started", &error));
  EXPECT_STRNE(error.message, "");
  EXPECT_OK(tq_queue_timeline_start(queue, 0));
  EXPECT_INVALID(tq_queue_timeline_write(queue, nullptr, &error), "path",
                 "null");
  for (const auto& [path, cause] : {std::pair("/dev/full", "No space"),
                                    {"/no/such/directory", "No such file"}}) {
    EXPECT_STATUS(tq_queue_timeline_write(queue, path, &error), TQ_SYSTEM);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, error.message);
  }
}

TEST(Timeline, CoversExecutors) {
  Executor executor({.threads = 2, .name = "heavy"});
  EXPECT_INVALID(tq_executor_timeline_write(executor, "unstarted", nullptr));
  EXPECT_OK(tq_executor_timeline_start(executor, 0));
  for (int job = 0; job < 10; ++job) executor.Spawn({});
  executor.DrainAndJoin();
  EXPECT_OK(tq_executor_timeline_stop(executor));
  Trace trace = ReadTrace(tq_executor_timeline_write, executor);
  EXPECT_GT(trace.events["batch"], 0);
  EXPECT_EQ(trace.thread_names.at(1), "heavy-1");
}

}  // namespace
}  // namespace takeaway::test
