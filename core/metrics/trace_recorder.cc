#include "core/metrics/trace_recorder.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/allocation.h"
#include "core/base/format.h"
#include "core/base/text.h"
#include "core/platform/clock.h"
#include "core/platform/file.h"

namespace takeaway {
namespace {

void PrintEvent(std::FILE* file, size_t thread_id, const TraceEvent& event) {
  using enum TraceEvent::Kind;
  constexpr const char* kNames[] = {"batch", "steal", "rescue", "sleep"};
  const int64_t duration = event.end - event.start;
  Print(file,
        R"(,{}{{"ph":"X","pid":1,"tid":{},"name":"{}",)"
        R"("ts":{}.{:03},"dur":{}.{:03},"args":{{)",
        '\n', thread_id, kNames[std::to_underlying(event.kind)],
        event.start / 1000, event.start % 1000, duration / 1000,
        duration % 1000);
  if (event.kind != kPark) Print(file, R"("tasks":{})", event.task_count);
  if (event.kind == kSteal || event.kind == kForcedSteal) {
    Print(file, R"(,"from":{})", event.victim_index);
  }
  Print(file, "}}}}");
}

}  // namespace

bool TraceRecorder::Start(size_t events_per_worker) {
  const auto buffers =
      TryMakeArray<std::unique_ptr<TraceEvent[]>>(rings_.size());
  if (buffers == nullptr) return false;
  for (size_t index = 0; index < rings_.size(); ++index) {
    buffers[index] = TryMakeArray<TraceEvent>(events_per_worker);
    if (buffers[index] == nullptr) return false;
  }
  const TimePoint now = ReadClock();
  for (size_t index = 0; index < rings_.size(); ++index) {
    Ring& ring = rings_[index];
    MutexLock lock(ring.mutex);
    ring.events.swap(buffers[index]);
    ring.capacity = events_per_worker;
    ring.append_count = 0;
    ring.start_time = now.time_since_epoch().count();
  }
  is_recording_.Store(true, kRelaxed);
  return true;
}

bool TraceRecorder::WasStarted() const {
  const Ring& ring = rings_.front();
  MutexLock lock(ring.mutex);
  return ring.capacity != 0;
}

void TraceRecorder::Append(Ring& ring, TraceEvent event) {
  MutexLock lock(ring.mutex);
  if (ring.capacity == 0 || event.end < ring.start_time) return;
  event.start = std::max<int64_t>(event.start - ring.start_time, 0);
  event.end -= ring.start_time;
  ring.events[ring.append_count++ % ring.capacity] = event;
}

// Oldest first. Writing from a copy keeps workers from waiting for the file.
std::vector<TraceEvent> TraceRecorder::CopyEvents(const Ring& ring) {
  MutexLock lock(ring.mutex);
  std::vector<TraceEvent> events(
      std::min<uint64_t>(ring.append_count, ring.capacity));
  uint64_t next = ring.append_count - events.size();
  for (TraceEvent& event : events) event = ring.events[next++ % ring.capacity];
  return events;
}

std::expected<void, SystemError> TraceRecorder::Write(
    const char* path, std::string_view process_name) const {
  return WriteFile(path, [&](std::FILE* file) {
    const std::string name = EscapeJson(process_name);
    Print(file,
          R"({{"displayTimeUnit":"ns","traceEvents":[{}{{"ph":"M","pid":1,)"
          R"("name":"process_name","args":{{"name":"{}"}}}})",
          '\n', name);
    for (size_t index = 0; index < rings_.size(); ++index) {
      // Viewers treat thread 0 as the system's idle thread.
      const size_t thread_id = index + 1;
      Print(file,
            R"(,{}{{"ph":"M","pid":1,"tid":{},"name":"thread_name",)"
            R"("args":{{"name":"{}-{}"}}}})",
            '\n', thread_id, name, index);
      for (const TraceEvent& event : CopyEvents(rings_[index])) {
        PrintEvent(file, thread_id, event);
      }
    }
    Print(file, "\n]}}\n");
  });
}

}  // namespace takeaway
