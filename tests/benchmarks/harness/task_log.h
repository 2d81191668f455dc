// What one worker took and pushed, for the verifier to replay.
#ifndef TESTS_BENCHMARKS_HARNESS_TASK_LOG_H_
#define TESTS_BENCHMARKS_HARNESS_TASK_LOG_H_

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

inline constexpr uint32_t kNoKey = UINT32_MAX;

// The lowest key is best. A key taken but never pushed was a seed.
struct LogRecord {
  uint64_t time;
  uint32_t taken;
  uint32_t pushed;
};

class TaskLog {
 public:
  TaskLog();

  void Take(uint32_t key, uint64_t time) {
    records_.push_back({time, key, kNoKey});
  }
  // A child of the task taken last.
  void Push(uint32_t key) {
    if (records_.back().pushed == kNoKey) {
      records_.back().pushed = key;
    } else {
      records_.push_back({records_.back().time, kNoKey, key});
    }
  }
  void AppendTo(const std::string& path) const;

 private:
  std::vector<LogRecord> records_;
};

std::vector<LogRecord> ReadLog(const std::string& path);

}  // namespace bench

#endif  // TESTS_BENCHMARKS_HARNESS_TASK_LOG_H_
