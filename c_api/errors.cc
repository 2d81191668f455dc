#include "c_api/errors.h"

#include <cstring>

namespace takeaway {

static_assert(static_cast<Status>(TQ_OK) == Status::kOk &&
              static_cast<Status>(TQ_PENDING) == Status::kPending &&
              static_cast<Status>(TQ_CLOSED) == Status::kClosed &&
              static_cast<Status>(TQ_FULL) == Status::kFull &&
              static_cast<Status>(TQ_TIMED_OUT) == Status::kTimedOut &&
              static_cast<Status>(TQ_CANCELLED) == Status::kCancelled &&
              static_cast<Status>(TQ_FAILED) == Status::kFailed &&
              static_cast<Status>(TQ_INVALID) == Status::kInvalid &&
              static_cast<Status>(TQ_NO_MEMORY) == Status::kNoMemory &&
              static_cast<Status>(TQ_SYSTEM) == Status::kSystem);
static_assert(sizeof(tq_error_t::message) == kErrorMessageBytes);

tq_status_t ReturnStatus(Status status, tq_error_t* error) {
  const tq_status_t result = ReturnStatus(status);
  if (error != nullptr) {
    FormatTo(error->message, "{}",
             result == TQ_OK ? "" : GetLastErrorBuffer().data());
  }
  return result;
}

}  // namespace takeaway
