#include "core/platform/pollable_event.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <cerrno>

namespace takeaway {

std::expected<PollableEvent, SystemError> PollableEvent::Create() {
  const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (descriptor < 0) {
    return std::unexpected(SystemError{errno, "create an eventfd"});
  }
  return PollableEvent(descriptor);
}

PollableEvent::~PollableEvent() {
  if (descriptor_ >= 0) close(descriptor_);
}

// A non-blocking eventfd is never interrupted, and fails only when it is
// already in the requested state.
void PollableEvent::Set() const { eventfd_write(descriptor_, 1); }

void PollableEvent::Reset() const {
  eventfd_t count = 0;
  eventfd_read(descriptor_, &count);
}

}  // namespace takeaway
