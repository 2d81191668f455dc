#include "tests/benchmarks/harness/task_log.h"

#include <filesystem>
#include <fstream>

#include "support/fatal_error.h"

namespace bench {

// Untouched pages cost nothing, and growing would stall the worker.
TaskLog::TaskLog() { records_.reserve(1 << 23); }

void TaskLog::AppendTo(const std::string& path) const {
  std::ofstream file(path, std::ios::binary | std::ios::app);
  file.write(reinterpret_cast<const char*>(records_.data()),
             static_cast<std::streamsize>(records_.size() * sizeof(LogRecord)));
  if (!file.flush()) ExitWithError("cannot write %s", path.c_str());
}

std::vector<LogRecord> ReadLog(const std::string& path) {
  const size_t bytes = std::filesystem::file_size(path);
  std::vector<LogRecord> records(bytes / sizeof(LogRecord));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(records.data()),
            static_cast<std::streamsize>(records.size() * sizeof(LogRecord)));
  if (!file || records.empty())
    ExitWithError("cannot read a log from %s", path.c_str());
  return records;
}

}  // namespace bench
