#include "c_api/config.h"

#include <algorithm>
#include <new>

#include "c_api/sized_struct.h"
#include "core/platform/cpu_count.h"

namespace takeaway {
namespace {

constexpr uint32_t kQueueFlags =
    TQ_ONESHOT | TQ_LOWEST_FIRST | TQ_FIFO | TQ_GROUPED | TQ_KEEP_SIGNALS;
constexpr uint32_t kExecutorFlags = uint32_t{TQ_KEEP_NICE} | TQ_KEEP_SIGNALS;
constexpr uint32_t kDefaultNice = 10;
constexpr uint32_t kMaxNice = 19;
constexpr uint32_t kDefaultSpareThreadCount = 256;

static_assert(TQ_MAX_TASK_SIZE == kMaxTaskSize);
static_assert(TQ_MAX_WORKERS <= AtomicBitset::kMaxSize);
static_assert(static_cast<KeyType>(TQ_KEY_F64) == KeyType::kF64);

// Makes checks in turn, and sets the last error for the first that fails.
class Validator {
 public:
  bool is_valid() const { return is_valid_; }

  template <typename... Args>
  void RejectIf(bool condition, fmt::format_string<const Args&...> format,
                const Args&... arguments) {
    if (!condition || !is_valid_) return;
    is_valid_ = false;
    RejectCall(format, arguments...);
  }

  void CheckRange(const char* field, uint64_t value, uint64_t min,
                  uint64_t max) {
    RejectIf(value < min || value > max, "{} is {}; it must be {} to {}", field,
             value, min, max);
  }

  void CheckFlags(uint32_t flags, uint32_t known_flags) {
    RejectIf((flags & ~known_flags) != 0,
             "flags is {:#x}; only the bits {:#x} apply", flags, known_flags);
  }

  void CheckOffset(const char* field, size_t offset, size_t bytes,
                   size_t task_size) {
    RejectIf(offset + bytes > task_size,
             "{} is {}; its {} bytes must lie within task_size, {}", field,
             offset, bytes, task_size);
  }

 private:
  bool is_valid_ = true;
};

void CheckOrdering(const tq_config_t& config, Validator& validator) {
  const bool has_key = config.key_type != TQ_KEY_NONE;
  const bool has_priorities = has_key || config.compare != nullptr;
  validator.CheckRange("key_type", config.key_type, TQ_KEY_NONE, TQ_KEY_F64);
  validator.RejectIf(has_key && config.compare != nullptr,
                     "key_type and compare are both set; choose one");
  if (has_key) {
    validator.CheckOffset("key_offset", config.key_offset,
                          GetKeyBytes(static_cast<KeyType>(config.key_type)),
                          config.task_size);
  }
  validator.RejectIf(!has_key && config.key_offset != 0,
                     "key_offset is {}, but key_type is TQ_KEY_NONE",
                     config.key_offset);
  validator.RejectIf(has_priorities && (config.flags & TQ_FIFO) != 0,
                     "flags has TQ_FIFO, which excludes key_type and compare");
  validator.RejectIf(
      !has_priorities && (config.flags & TQ_LOWEST_FIRST) != 0,
      "flags has TQ_LOWEST_FIRST, which needs key_type or compare");

  const bool is_grouped = (config.flags & TQ_GROUPED) != 0;
  if (is_grouped) {
    validator.CheckOffset("group_offset", config.group_offset, sizeof(uint32_t),
                          config.task_size);
  }
  validator.RejectIf(!is_grouped && config.group_offset != 0,
                     "group_offset is {}, but flags lacks TQ_GROUPED",
                     config.group_offset);
}

TaskFormat TranslateFormat(const tq_config_t& config) {
  const bool lowest_first = (config.flags & TQ_LOWEST_FIRST) != 0;
  TaskFormat format;
  format.size = config.task_size;
  if (config.key_type != TQ_KEY_NONE) {
    format.ordering = Ordering::kKey;
    format.key = Key(static_cast<KeyType>(config.key_type), config.key_offset,
                     lowest_first);
  } else if (config.compare != nullptr) {
    format.ordering = Ordering::kComparator;
    format.comparator = {config.compare, config.user, lowest_first};
  } else if ((config.flags & TQ_FIFO) != 0) {
    format.ordering = Ordering::kFifo;
  }
  return format;
}

// The fields that queues and executors share. May throw std::bad_alloc.
template <typename Config>
ThreadConfig TranslateThreads(const Config& config, const char* default_name) {
  return {
      .options = {.name = config.name != nullptr ? config.name : default_name,
                  .stack_bytes = config.stack_size,
                  .keeps_signal_mask = (config.flags & TQ_KEEP_SIGNALS) != 0},
      .on_start = config.on_start,
      .on_stop = config.on_stop,
      .user = config.user};
}

// May throw std::bad_alloc.
uint32_t ResolveWorkerCount(uint32_t count) {
  return count != 0 ? count
                    : std::min<uint32_t>(CountUsableCpus(), TQ_MAX_WORKERS);
}

}  // namespace

std::expected<SchedulerConfig, Status> TranslateConfig(
    const tq_config_t* source) try {
  tq_config_t config = {};
  if (ReadSizedStruct("config", source, config) != Status::kOk) {
    return std::unexpected(Status::kInvalid);
  }
  Validator validator;
  validator.CheckRange("task_size", config.task_size, 1, TQ_MAX_TASK_SIZE);
  validator.CheckRange("workers", config.workers, 0, TQ_MAX_WORKERS);
  validator.CheckRange("batch_size", config.batch_size, 0, TQ_MAX_BATCH_SIZE);
  validator.CheckRange("stack_size", config.stack_size, 0, TQ_MAX_STACK_SIZE);
  validator.CheckFlags(config.flags, kQueueFlags);
  CheckOrdering(config, validator);
  validator.RejectIf(
      config.execute != nullptr && config.execute_batch != nullptr,
      "execute and execute_batch are both set; choose one");
  if (!validator.is_valid()) return std::unexpected(Status::kInvalid);

  return SchedulerConfig{
      .format = TranslateFormat(config),
      .worker_count = ResolveWorkerCount(config.workers),
      .capacity = config.capacity,
      .batch_size = config.batch_size,
      .is_oneshot = (config.flags & TQ_ONESHOT) != 0,
      .group_offset = (config.flags & TQ_GROUPED) != 0
                          ? std::optional<size_t>(config.group_offset)
                          : std::nullopt,
      .execute = config.execute,
      .execute_batch = config.execute_batch,
      .drop = config.drop,
      .wake = config.wake,
      .user = config.user,
      .threads = TranslateThreads(config, "takeaway")};
} catch (const std::bad_alloc&) {
  return std::unexpected(Status::kNoMemory);
}

std::expected<ExecutorConfig, Status> TranslateConfig(
    const tq_executor_config_t* source) try {
  tq_executor_config_t config = {};
  if (ReadSizedStruct("config", source, config) != Status::kOk) {
    return std::unexpected(Status::kInvalid);
  }
  const bool keeps_nice = (config.flags & TQ_KEEP_NICE) != 0;
  Validator validator;
  validator.CheckRange("threads", config.threads, 0, TQ_MAX_WORKERS);
  validator.CheckRange("nice", config.nice, 0, kMaxNice);
  validator.CheckRange("stack_size", config.stack_size, 0, TQ_MAX_STACK_SIZE);
  validator.CheckFlags(config.flags, kExecutorFlags);
  validator.RejectIf(config.reserved != 0, "reserved is {}; it must be 0",
                     config.reserved);
  validator.RejectIf(keeps_nice && config.nice != 0,
                     "nice is {}, but flags has TQ_KEEP_NICE", config.nice);
  const uint32_t worker_count = ResolveWorkerCount(config.threads);
  validator.RejectIf(
      config.max_threads != 0 && (config.max_threads < worker_count ||
                                  config.max_threads > TQ_MAX_THREADS),
      "max_threads is {}; it must be 0, or from threads ({}) to {}",
      config.max_threads, worker_count, TQ_MAX_THREADS);
  if (!validator.is_valid()) return std::unexpected(Status::kInvalid);

  static constinit WaitGraph process_wait_graph;
  ExecutorConfig result = {
      .worker_count = worker_count,
      .max_spare_thread_count =
          config.max_threads != 0
              ? static_cast<uint32_t>(config.max_threads - worker_count)
              : kDefaultSpareThreadCount,
      .capacity = config.capacity,
      .threads = TranslateThreads(config, "executor"),
      .wait_graph = &process_wait_graph};
  if (!keeps_nice) {
    result.threads.options.nice_increment =
        static_cast<int>(config.nice != 0 ? config.nice : kDefaultNice);
  }
  return result;
} catch (const std::bad_alloc&) {
  return std::unexpected(Status::kNoMemory);
}

}  // namespace takeaway
