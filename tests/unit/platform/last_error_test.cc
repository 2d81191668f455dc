#include "core/platform/last_error.h"

#include <gtest/gtest.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>

#include "tests/support/threads.h"

namespace takeaway {
namespace {

std::string ReadLastError() { return GetLastErrorBuffer().data(); }

TEST(LastErrorBuffer, IsPrivateToEachThreadAndInitiallyEmpty) {
  EXPECT_EQ(RejectCall("index is {}", 3), Status::kInvalid);
  test::RunInParallel(1, [](uint32_t) {
    EXPECT_EQ(ReadLastError(), "");
    RejectCall("another thread's message");
  });
  EXPECT_EQ(ReadLastError(), "index is 3");
}

TEST(LastErrorBuffer, TruncatesALongMessage) {
  EXPECT_EQ(SetLastError(Status::kFailed, "{}", std::string(1000, 'x')),
            Status::kFailed);
  EXPECT_EQ(ReadLastError(), std::string(kErrorMessageBytes - 1, 'x'));
}

TEST(LastErrorBuffer, ASystemErrorNamesTheActionAndTheCause) {
  EXPECT_EQ(ReportSystemError({EAGAIN, "start a thread"}), Status::kSystem);
  EXPECT_EQ(ReadLastError(),
            std::string("could not start a thread: ") + std::strerror(EAGAIN));
}

TEST(LastErrorBuffer, RecordStatusDescribesOnlyStatusesThatHaveNoOwnMessage) {
  using enum Status;
  const std::string earlier(100, 'x');
  for (const Status status : {kOk, kPending, kFailed, kInvalid, kSystem}) {
    RejectCall("{}", earlier);
    EXPECT_EQ(RecordStatus(status), status);
    EXPECT_EQ(ReadLastError(), earlier);
  }
  for (const Status status :
       {kClosed, kFull, kTimedOut, kCancelled, kNoMemory}) {
    RejectCall("{}", earlier);
    EXPECT_EQ(RecordStatus(status), status);
    EXPECT_EQ(ReadLastError(), DescribeStatus(status));
  }
}

TEST(LastErrorBuffer, EveryExceptionHasADescription) {
  try {
    throw std::runtime_error("disk full");
  } catch (...) {
    EXPECT_STREQ(DescribeCurrentException(), "disk full");
  }
  try {
    throw 42;  // NOLINT(bugprone-std-exception-baseclass): the case under test
  } catch (...) {
    EXPECT_TRUE(std::string(DescribeCurrentException())
                    .contains("not a std::exception"));
  }
}

}  // namespace
}  // namespace takeaway
