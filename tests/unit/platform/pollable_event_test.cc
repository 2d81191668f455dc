#include "core/platform/pollable_event.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <utility>

#include "tests/support/process.h"

namespace takeaway {
namespace {

TEST(PollableEvent, IsReadableFromSetUntilReset) {
  const PollableEvent event = PollableEvent::Create().value();
  EXPECT_FALSE(test::IsReadable(event.descriptor()));
  event.Reset();
  event.Set();
  event.Set();
  EXPECT_TRUE(test::IsReadable(event.descriptor()));
  event.Reset();
  EXPECT_FALSE(test::IsReadable(event.descriptor()));
}

TEST(PollableEvent, EachSetIsAnEdge) {
  const PollableEvent event = PollableEvent::Create().value();
  const int poller = epoll_create1(EPOLL_CLOEXEC);
  epoll_event entry = {.events = EPOLLIN | EPOLLET};
  ASSERT_EQ(epoll_ctl(poller, EPOLL_CTL_ADD, event.descriptor(), &entry), 0);
  for (int round = 0; round < 2; ++round) {
    event.Set();
    EXPECT_EQ(epoll_wait(poller, &entry, 1, 0), 1);
    EXPECT_EQ(epoll_wait(poller, &entry, 1, 0), 0);
  }
  close(poller);
}

TEST(PollableEvent, OwnsOneCloseOnExecDescriptorAcrossMoves) {
  int descriptor = -1;
  {
    const PollableEvent event = [] {
      auto created = PollableEvent::Create();
      return std::move(created.value());
    }();
    descriptor = event.descriptor();
    EXPECT_EQ(fcntl(descriptor, F_GETFD), FD_CLOEXEC);
  }
  EXPECT_EQ(fcntl(descriptor, F_GETFD), -1);
}

}  // namespace
}  // namespace takeaway
