#include "core/base/status.h"

namespace takeaway {

const char* DescribeStatus(Status status) {
  switch (status) {
    case Status::kOk:
      return "ok";
    case Status::kPending:
      return "not ready yet";
    case Status::kClosed:
      return "closed";
    case Status::kFull:
      return "full";
    case Status::kTimedOut:
      return "timed out";
    case Status::kCancelled:
      return "cancelled";
    case Status::kFailed:
      return "a callback failed";
    case Status::kInvalid:
      return "invalid argument or call";
    case Status::kNoMemory:
      return "out of memory";
    case Status::kSystem:
      return "refused by the operating system";
  }
  return "unknown status";
}

}  // namespace takeaway
