#include "core/platform/last_error.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <string_view>

namespace takeaway {

std::span<char, kErrorMessageBytes> GetLastErrorBuffer() {
  static thread_local char buffer[kErrorMessageBytes];
  return buffer;
}

Status ReportSystemError(SystemError error) {
  return SetLastError(Status::kSystem, "could not {}: {}", error.action,
                      std::strerror(error.code));
}

Status RecordStatus(Status status) {
  using enum Status;
  if (status == kClosed || status == kFull || status == kTimedOut ||
      status == kCancelled || status == kNoMemory) [[unlikely]] {
    // A polling loop sees these often, so this avoids the formatter.
    *std::ranges::copy(std::string_view(DescribeStatus(status)),
                       GetLastErrorBuffer().begin())
         .out = '\0';
  }
  return status;
}

const char* DescribeCurrentException() {
  try {
    throw;
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    return "a callback threw an exception that is not a std::exception";
  }
}

}  // namespace takeaway
