// Statuses and error messages, as C sees them.
#ifndef TAKEAWAY_C_API_ERRORS_H_
#define TAKEAWAY_C_API_ERRORS_H_

#include "core/platform/last_error.h"
#include "takeaway.h"

namespace takeaway {

// For a status whose message the core has already set.
inline tq_status_t ToCStatus(Status status) {
  return static_cast<tq_status_t>(status);
}

// The result of a call. Sets the last error if the status explains itself.
inline tq_status_t ReturnStatus(Status status) {
  return status == Status::kOk ? TQ_OK : ToCStatus(RecordStatus(status));
}

// As above, and copies the last error to `error` unless that is null.
tq_status_t ReturnStatus(Status status, tq_error_t* error);

// Returns TQ_INVALID.
template <typename... Args>
tq_status_t ReturnInvalid(fmt::format_string<const Args&...> format,
                          const Args&... arguments) {
  return ToCStatus(RejectCall(format, arguments...));
}

}  // namespace takeaway

#endif  // TAKEAWAY_C_API_ERRORS_H_
