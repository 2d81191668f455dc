// Why the calling thread's most recent failed call failed.
//
// The function that returns kInvalid, kFailed or kSystem sets the message,
// since only it knows the cause. RecordStatus supplies one for the statuses
// that explain themselves.
#ifndef TAKEAWAY_CORE_PLATFORM_LAST_ERROR_H_
#define TAKEAWAY_CORE_PLATFORM_LAST_ERROR_H_

#include <cstddef>
#include <span>

#include "core/base/format.h"
#include "core/base/status.h"

namespace takeaway {

inline constexpr size_t kErrorMessageBytes = 256;

// Holds a null-terminated string, which is empty at first.
std::span<char, kErrorMessageBytes> GetLastErrorBuffer();

// Returns `status`.
template <typename... Args>
[[gnu::cold, gnu::noinline]] Status SetLastError(
    Status status, fmt::format_string<const Args&...> format,
    const Args&... arguments) {
  FormatTo(GetLastErrorBuffer(), format, arguments...);
  return status;
}

// Returns kInvalid.
template <typename... Args>
Status RejectCall(fmt::format_string<const Args&...> format,
                  const Args&... arguments) {
  return SetLastError(Status::kInvalid, format, arguments...);
}

// Returns kSystem.
Status ReportSystemError(SystemError error);

// Returns `status`.
Status RecordStatus(Status status);

// Call inside a catch block. The result is valid until that block ends.
const char* DescribeCurrentException();

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_LAST_ERROR_H_
