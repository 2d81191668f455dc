#include "core/scheduler/producer_queue.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <utility>

#include "tests/support/threads.h"
#include "tests/unit/support/key_tasks.h"

namespace takeaway {
namespace {

class ProducerQueueTest : public testing::Test, public KeyArena {
 public:
  void Push(const Keys& keys) {
    const MutexLock lock(queue.mutex());
    ASSERT_TRUE(queue.Reserve(AsSpan(keys)));
    queue.Push(AsSpan(keys));
  }
  void PushFromAnotherThread(const Keys& first, const Keys& second) {
    test::RunInParallel(1, [&](uint32_t /*index*/) {
      Push(first);
      Push(second);
    });
  }
  Keys Take(size_t max_chunk_count = SIZE_MAX, bool may_stream = true) {
    const MutexLock lock(queue.mutex());
    result = queue.Take(max_chunk_count, may_stream);
    return ConsumeKeys(std::move(result.tasks));
  }
  bool TryEndStream() {
    const MutexLock lock(queue.mutex());
    return queue.TryEndStream();
  }

  const bool has_process_fence = RegisterProcessFence();
  ProducerQueue queue{pool, /*may_use_tail=*/has_process_fence};
  ProducerQueue::TakeResult result;  // of the latest Take
};

TEST_F(ProducerQueueTest, TakesWholeChunksOldestFirst) {
  const size_t count = GetChunkKeyCount();
  Push(MakeKeys(0, count + 3));
  EXPECT_EQ(Take(/*max_chunk_count=*/1), MakeKeys(0, count));
  EXPECT_EQ(result.remaining_bytes, 3 * sizeof(uint32_t));
  EXPECT_FALSE(TryEndStream());
  EXPECT_EQ(Take(), MakeKeys(count, 3));
  EXPECT_TRUE(TryEndStream());
}

TEST_F(ProducerQueueTest, FastPathsRefuseAnUnlistedQueue) {
  Push({1});
  EXPECT_FALSE(queue.TryPushToTail(AsTask(2)));
  EXPECT_FALSE(queue.TryPushLocked(AsTask(3)));
  EXPECT_EQ(Take(), Keys({1}));
}

TEST_F(ProducerQueueTest, StreamsOnlyWhileAnotherThreadOutpacesTheTakes) {
  Push({1});
  Push({2});
  Take();
  EXPECT_FALSE(result.is_streaming);
  PushFromAnotherThread({1}, {2});
  Take(SIZE_MAX, /*may_stream=*/false);
  EXPECT_FALSE(result.is_streaming);
  PushFromAnotherThread({1}, {2});
  Take();
  EXPECT_TRUE(result.is_streaming);
  Take();
  EXPECT_FALSE(result.is_streaming);
}

TEST_F(ProducerQueueTest, TailOfAStreamIsTakenAfterTheOtherTasks) {
  if (!has_process_fence) GTEST_SKIP() << "the tail needs a process fence";
  PushFromAnotherThread({1}, {2});
  Take();
  const Keys chunk = MakeKeys(0, GetChunkKeyCount());
  PushFromAnotherThread(chunk, {3});
  EXPECT_TRUE(queue.TryPushToTail(AsTask(4)));
  EXPECT_EQ(Take(), chunk);
  EXPECT_TRUE(result.is_streaming);
  EXPECT_EQ(Take(), Keys({3, 4}));
  EXPECT_FALSE(queue.TryPushToTail(AsTask(5)));
}

}  // namespace
}  // namespace takeaway
