// A descriptor that polls as readable while the event is set.
#ifndef TAKEAWAY_CORE_PLATFORM_POLLABLE_EVENT_H_
#define TAKEAWAY_CORE_PLATFORM_POLLABLE_EVENT_H_

#include <expected>
#include <utility>

#include "core/base/status.h"

namespace takeaway {

class PollableEvent {
 public:
  static std::expected<PollableEvent, SystemError> Create();
  PollableEvent(PollableEvent&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~PollableEvent();

  int descriptor() const { return descriptor_; }

  // Neither blocks. Each Set is a new edge for an edge-triggered poller.
  void Set() const;
  void Reset() const;

 private:
  explicit PollableEvent(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_POLLABLE_EVENT_H_
