#include "core/metrics/trace_recorder.h"

#include <gtest/gtest.h>

#include <cerrno>
#include <string>
#include <string_view>
#include <vector>

#include "core/platform/clock.h"
#include "core/platform/file.h"
#include "tests/unit/support/temporary_directory.h"

namespace takeaway {
namespace {

class TraceRecorderTest : public testing::Test {
 protected:
  using enum TraceEvent::Kind;
  using Values = std::vector<std::string>;

  // Records a batch for worker 0.
  void RecordBatch(size_t task_count) {
    const TimePoint now = ReadClock();
    recorder.Record(0, kBatch, now, now, task_count);
  }

  std::string WriteJson(std::string_view process_name = "queue") const {
    const std::string path = directory.path() + "/trace.json";
    EXPECT_TRUE(recorder.Write(path.c_str(), process_name));
    return ReadFile(path);
  }

  // Returns the text of each numeric value of `key` in the trace, in order.
  Values FindValues(const std::string& key) const {
    const std::string json = WriteJson();
    const std::string prefix = '"' + key + "\":";
    Values values;
    for (size_t offset = json.find(prefix); offset != std::string::npos;
         offset = json.find(prefix, offset)) {
      offset += prefix.size();
      values.push_back(
          json.substr(offset, json.find_first_of(",}", offset) - offset));
    }
    return values;
  }

 public:
  TemporaryDirectory directory;
  TraceRecorder recorder{2};
};

TEST_F(TraceRecorderTest, RecordsOnlyBetweenStartAndStop) {
  RecordBatch(1);
  EXPECT_FALSE(recorder.WasStarted());
  ASSERT_TRUE(recorder.Start(8));
  RecordBatch(2);
  recorder.Stop();
  RecordBatch(3);
  EXPECT_TRUE(recorder.WasStarted());
  EXPECT_EQ(FindValues("tasks"), Values({"2"}));
}

TEST_F(TraceRecorderTest, KeepsTheLatestEventsOldestFirst) {
  ASSERT_TRUE(recorder.Start(3));
  for (size_t task_count = 1; task_count <= 7; ++task_count)
    RecordBatch(task_count);
  EXPECT_EQ(FindValues("tasks"), Values({"5", "6", "7"}));
}

TEST_F(TraceRecorderTest, StartDiscardsEarlierEvents) {
  ASSERT_TRUE(recorder.Start(3));
  RecordBatch(1);
  ASSERT_TRUE(recorder.Start(3));
  RecordBatch(2);
  EXPECT_EQ(FindValues("tasks"), Values({"2"}));
}

TEST_F(TraceRecorderTest, ClipsEventsToTheStartTime) {
  const TimePoint before_start = ReadClock() - 1ns;
  ASSERT_TRUE(recorder.Start(8));
  recorder.Record(0, kBatch, before_start, before_start, 1);
  recorder.Record(0, kBatch, before_start, ReadClock(), 2);
  EXPECT_EQ(FindValues("tasks"), Values({"2"}));
  EXPECT_EQ(FindValues("ts"), Values({"0.000"}));
}

TEST_F(TraceRecorderTest, WritesEachKindOfEventAsChromeTraceJson) {
  ASSERT_TRUE(recorder.Start(8));
  const TimePoint start = ReadClock();
  recorder.Record(0, kBatch, start, start + 12'005ns, 4);
  recorder.Record(0, kSteal, start, start + 1ns, 5, 1);
  recorder.Record(1, kForcedSteal, start, start, 6, 0);
  recorder.Record(1, kPark, start, start + 1ms);
  const std::string timestamp = R"("ts":)" + FindValues("ts").at(0);
  std::string json = WriteJson("a\"b");
  for (size_t offset = 0;
       (offset = json.find(timestamp)) != std::string::npos;) {
    json.replace(offset, timestamp.size(), "TS");
  }
  EXPECT_EQ(json, R"({"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","pid":1,"name":"process_name","args":{"name":"a\u0022b"}},
{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"a\u0022b-0"}},
{"ph":"X","pid":1,"tid":1,"name":"batch",TS,"dur":12.005,"args":{"tasks":4}},
{"ph":"X","pid":1,"tid":1,"name":"steal",TS,"dur":0.001,"args":{"tasks":5,"from":1}},
{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"a\u0022b-1"}},
{"ph":"X","pid":1,"tid":2,"name":"rescue",TS,"dur":0.000,"args":{"tasks":6,"from":0}},
{"ph":"X","pid":1,"tid":2,"name":"sleep",TS,"dur":1000.000,"args":{}}
]}
)");
}

TEST_F(TraceRecorderTest, WriteReportsAMissingDirectory) {
  const std::string path = directory.path() + "/missing/trace.json";
  const auto result = recorder.Write(path.c_str(), "queue");
  ASSERT_FALSE(result.has_value());
  EXPECT_EQ(result.error().code, ENOENT);
}

}  // namespace
}  // namespace takeaway
