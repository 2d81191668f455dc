// How the core reports an outcome, without allocating.
#ifndef TAKEAWAY_CORE_BASE_STATUS_H_
#define TAKEAWAY_CORE_BASE_STATUS_H_

#include <cstdint>

namespace takeaway {

// A cancelled run may report any other value: the reason given to Cancel.
enum class Status : int32_t {
  kOk = 0,
  kPending = 1,
  kClosed = 2,
  kFull = 3,
  kTimedOut = 4,
  kCancelled = 5,
  kFailed = 6,
  kInvalid = 7,
  kNoMemory = 8,
  kSystem = 9,
};

// Never null.
const char* DescribeStatus(Status status);

// A request that the operating system refused.
struct SystemError {
  int code;            // an errno value
  const char* action;  // completes "could not ..."
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_STATUS_H_
