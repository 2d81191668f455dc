// Each worker's latest events, in a ring buffer of its own.
#ifndef TAKEAWAY_CORE_METRICS_TRACE_RECORDER_H_
#define TAKEAWAY_CORE_METRICS_TRACE_RECORDER_H_

#include <cstddef>
#include <cstdint>
#include <expected>
#include <memory>
#include <string_view>
#include <vector>

#include "core/base/compiler.h"
#include "core/base/status.h"
#include "core/base/time.h"
#include "core/sync/mutex.h"

namespace takeaway {

struct TraceEvent {
  enum class Kind : uint16_t { kBatch, kSteal, kForcedSteal, kPark };

  // In nanoseconds, since a TimePoint member would make `new` write every page
  // of a ring buffer.
  int64_t start;
  int64_t end;
  uint32_t task_count;
  Kind kind;
  uint16_t victim_index;
};

// Thread-safe.
class TraceRecorder {
 public:
  explicit TraceRecorder(uint32_t worker_count) : rings_(worker_count) {}

  // Discards the earlier events. Returns false, changing nothing, if memory is
  // exhausted.
  bool Start(size_t events_per_worker);
  void Stop() { is_recording_.Store(false, kRelaxed); }
  bool is_recording() const { return is_recording_.Load(kRelaxed); }
  bool WasStarted() const;

  void Record(uint32_t worker_index, TraceEvent::Kind kind, TimePoint start,
              TimePoint end, size_t task_count = 0, uint32_t victim_index = 0) {
    if (is_recording()) [[unlikely]] {
      Append(rings_[worker_index],
             {start.time_since_epoch().count(), end.time_since_epoch().count(),
              static_cast<uint32_t>(task_count), kind,
              static_cast<uint16_t>(victim_index)});
    }
  }

  // Writes Chrome trace JSON.
  std::expected<void, SystemError> Write(const char* path,
                                         std::string_view process_name) const;

 private:
  struct alignas(kCacheLineBytes) Ring {
    mutable Mutex mutex;
    std::unique_ptr<TraceEvent[]> events ABSL_GUARDED_BY(mutex);
    size_t capacity ABSL_GUARDED_BY(mutex) = 0;
    uint64_t append_count ABSL_GUARDED_BY(mutex) = 0;
    int64_t start_time ABSL_GUARDED_BY(mutex) = 0;
  };

  static void Append(Ring& ring, TraceEvent event);
  static std::vector<TraceEvent> CopyEvents(const Ring& ring);

  Atomic<bool> is_recording_{false};  // only a hint: each ring has a mutex
  std::vector<Ring> rings_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_METRICS_TRACE_RECORDER_H_
