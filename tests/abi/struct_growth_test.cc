// Programs built against an older or a newer header pass structs of other
// sizes.
#include <takeaway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace {

using ::testing::Each;

constexpr unsigned char kPoison = 0xa5;
constexpr size_t kGrowth = 64;

// A struct as a header in which it has `size` bytes lays it out, followed by
// poison that the library must neither read nor write.
template <typename Struct>
class Resized {
 public:
  Resized(Struct value, size_t size)
      : size_(size), bytes_(sizeof value + 2 * kGrowth, kPoison) {
    value.struct_size = size;
    std::memset(bytes_.data(), 0, size);
    std::memcpy(bytes_.data(), &value, std::min(size, sizeof value));
  }

  Struct* get() { return reinterpret_cast<Struct*>(bytes_.data()); }
  void SetUnknownField() { bytes_[size_ - 1] = 1; }
  std::vector<unsigned char> Unknown() const {
    return {&bytes_[sizeof(Struct)], &bytes_[size_]};
  }
  std::vector<unsigned char> Beyond() const {
    return {&bytes_[size_], bytes_.data() + bytes_.size()};
  }

 private:
  size_t size_;
  std::vector<unsigned char> bytes_;
};

// Each task of depth d pushes two of d - 1.
constexpr uint32_t kDepth = 10;
constexpr uint64_t kTasks = (2 << kDepth) - 1;
constexpr tq_config_t kConfig = {
    .task_size = sizeof(uint32_t),
    .workers = 2,
    .execute = [](tq_worker_t* worker, void* task, void*) {
      const uint32_t depth = *static_cast<uint32_t*>(task);
      const uint32_t children[] = {depth - 1, depth - 1};
      if (depth > 0) tq_worker_push_many(worker, children, 2);
    }};
constexpr tq_executor_config_t kExecutorConfig = {.threads = 3};
constexpr tq_job_spec_t kJob = {
    .run = [](tq_job_t* job, void*) { return tq_job_fail(job, "it ran"); }};

struct Sizes {
  size_t config, stats, executor_config, job_spec, executor_stats;
};
constexpr Sizes kOlder = {
    offsetof(tq_config_t, execute_batch), offsetof(tq_stats_t, dropped),
    offsetof(tq_executor_config_t, nice), offsetof(tq_job_spec_t, done),
    offsetof(tq_executor_stats_t, cancelled)};
constexpr Sizes kNewer = {
    sizeof(tq_config_t) + kGrowth, sizeof(tq_stats_t) + kGrowth,
    sizeof(tq_executor_config_t) + kGrowth, sizeof(tq_job_spec_t) + kGrowth,
    sizeof(tq_executor_stats_t) + kGrowth};

void ExpectQueueWorks(const Sizes& sizes) {
  tq_queue_t* queue = nullptr;
  tq_error_t error;
  ASSERT_EQ(
      tq_queue_create(Resized(kConfig, sizes.config).get(), &queue, &error),
      TQ_OK)
      << error.message;
  EXPECT_EQ(tq_queue_submit(queue, &kDepth, 1, 0), TQ_OK);
  EXPECT_EQ(tq_queue_run(queue), TQ_OK);

  Resized stats(tq_stats_t{}, sizes.stats);
  EXPECT_EQ(tq_queue_stats(queue, TQ_ALL_WORKERS, stats.get()), TQ_OK);
  EXPECT_EQ(stats.get()->run, kTasks);
  EXPECT_THAT(stats.Beyond(), Each(kPoison));
  EXPECT_EQ(tq_queue_destroy(queue), TQ_OK);
}

void ExpectExecutorWorks(const Sizes& sizes) {
  tq_executor_t* executor = nullptr;
  tq_error_t error;
  ASSERT_EQ(
      tq_executor_create(Resized(kExecutorConfig, sizes.executor_config).get(),
                         &executor, &error),
      TQ_OK)
      << error.message;
  EXPECT_EQ(tq_executor_threads(executor), kExecutorConfig.threads);

  tq_job_t* job = nullptr;
  EXPECT_EQ(
      tq_executor_spawn(executor, Resized(kJob, sizes.job_spec).get(), &job),
      TQ_OK);
  EXPECT_EQ(tq_job_wait(job, TQ_FOREVER), TQ_FAILED);
  EXPECT_STREQ(tq_job_message(job), "it ran");
  tq_job_release(job);
  EXPECT_EQ(tq_executor_shutdown(executor, TQ_DRAIN), TQ_OK);
  EXPECT_EQ(tq_executor_join(executor, TQ_FOREVER), TQ_OK);

  Resized stats(tq_executor_stats_t{}, sizes.executor_stats);
  EXPECT_EQ(tq_executor_stats(executor, stats.get()), TQ_OK);
  EXPECT_EQ(stats.get()->failed, 1);
  EXPECT_THAT(stats.Beyond(), Each(kPoison));
  EXPECT_EQ(tq_executor_destroy(executor), TQ_OK);
}

TEST(Abi, SmallerStructsWork) {
  ExpectQueueWorks(kOlder);
  ExpectExecutorWorks(kOlder);
}

TEST(Abi, LargerZeroFilledStructsWork) {
  ExpectQueueWorks(kNewer);
  ExpectExecutorWorks(kNewer);
}

TEST(Abi, UnknownQueueSettingIsRejected) {
  Resized config(kConfig, kNewer.config);
  config.SetUnknownField();
  tq_queue_t* queue = nullptr;
  EXPECT_EQ(tq_queue_create(config.get(), &queue, nullptr), TQ_INVALID);
}

TEST(Abi, UnknownExecutorSettingIsRejected) {
  Resized config(kExecutorConfig, kNewer.executor_config);
  config.SetUnknownField();
  tq_executor_t* executor = nullptr;
  EXPECT_EQ(tq_executor_create(config.get(), &executor, nullptr), TQ_INVALID);
}

TEST(Abi, UnknownStatisticsReadAsZero) {
  tq_queue_t* queue = nullptr;
  ASSERT_EQ(
      tq_queue_create(Resized(kConfig, sizeof kConfig).get(), &queue, nullptr),
      TQ_OK);
  Resized stats(tq_stats_t{}, kNewer.stats);
  stats.SetUnknownField();
  EXPECT_EQ(tq_queue_stats(queue, TQ_ALL_WORKERS, stats.get()), TQ_OK);
  EXPECT_THAT(stats.Unknown(), Each(0));
  EXPECT_EQ(tq_queue_destroy(queue), TQ_OK);
}

}  // namespace
