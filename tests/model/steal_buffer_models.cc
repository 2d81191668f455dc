// StealBuffer in isolation, where no other component's fence can hide a missing
// ordering.
#include <array>
#include <utility>

#include "core/scheduler/steal_buffer.h"
#include "tests/model/checker/checker.h"

namespace takeaway::model {
namespace {

// An owner that publishes two one-byte tasks in turn, and its thieves.
class StealBufferFixture {
 public:
  StealBufferFixture() {
    for (char task = 0; task < kTaskCount; ++task) {
      batches_[task].tasks.PushBack({&task, 1}, cache_);
    }
  }
  ~StealBufferFixture() {
    for (StealBatch& batch : taken_batches_) {
      Require(batch.tasks.bytes() == 1, "each batch is taken once");
      batch.tasks.Clear(cache_);
    }
  }

  void PublishAndReclaim() {
    for (StealBatch& batch : batches_) {
      buffer_.Publish(std::move(batch));
      RecordBatch(buffer_.Reclaim());
    }
  }
  void TakeBatch() {
    if (StealBuffer::Claim claim{buffer_}) RecordBatch(claim.TakeBatch());
  }
  void InspectBatch() {
    if (const StealBuffer::Claim claim{buffer_}) {
      Require(claim.batch().tasks.bytes() == 1, "a claimed batch has its task");
    }
  }

 private:
  static constexpr int kTaskCount = 2;

  void RecordBatch(StealBatch batch) {
    if (batch.tasks.empty()) return;
    const auto task = static_cast<uint8_t>(batch.tasks.front_span()[0]);
    taken_batches_[task] = std::move(batch);
  }

  ChunkPool pool_{1};
  ChunkCache cache_{pool_};
  std::array<StealBatch, kTaskCount> batches_;
  std::array<StealBatch, kTaskCount> taken_batches_;
  StealBuffer buffer_;
};

MODEL(StealBuffer, BatchGoesToTheOwnerOrTheThief, SearchExhaustively(4)) {
  StealBufferFixture fixture;
  RunConcurrently({[&] { fixture.PublishAndReclaim(); },
                   [&] {
                     fixture.InspectBatch();
                     fixture.TakeBatch();
                   }});
}

MODEL(StealBuffer, BatchGoesToOneOfThreeThreads, SearchExhaustively(2)) {
  StealBufferFixture fixture;
  RunConcurrently(
      {[&] { fixture.PublishAndReclaim(); }, [&] { fixture.TakeBatch(); },
       [&] { ChooseBool() ? fixture.TakeBatch() : fixture.InspectBatch(); }});
}

}  // namespace
}  // namespace takeaway::model
