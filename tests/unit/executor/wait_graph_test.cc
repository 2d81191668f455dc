#include "core/executor/wait_graph.h"

#include <gtest/gtest.h>

#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

// A thread with one job on its stack.
struct BusyThread {
  explicit BusyThread(JobFactory& factory)
      : thread(factory.CreateThread()), frame{factory.CreateJob()} {
    thread.PushFrame(frame);
  }

  ExecutorThread thread;
  JobFrame frame;
};

TEST(WaitGraph, RefusesOnlyTheWaitThatClosesACycle) {
  JobFactory factory;
  BusyThread first(factory);
  BusyThread second(factory);
  BusyThread third(factory);
  WaitGraph graph;
  EXPECT_TRUE(graph.TryAddWait(first.thread, second.frame.job));
  EXPECT_TRUE(graph.TryAddWait(second.thread, third.frame.job));
  EXPECT_FALSE(graph.TryAddWait(third.thread, first.frame.job));
  EXPECT_EQ(third.thread.awaited_job, nullptr);
  graph.RemoveWait(second.thread);
  EXPECT_TRUE(graph.TryAddWait(third.thread, first.frame.job));
}

TEST(WaitGraph, RefusesAWaitForAJobLowerOnTheSameStack) {
  JobFactory factory;
  BusyThread busy(factory);
  JobFrame inner = {factory.CreateJob()};
  busy.thread.PushFrame(inner);
  EXPECT_FALSE(WaitGraph().TryAddWait(busy.thread, busy.frame.job));
}

TEST(WaitGraph, AJobThatHasLeftItsThreadIsNoPartOfACycle) {
  JobFactory factory;
  BusyThread first(factory);
  BusyThread second(factory);
  JobFrame parked = {factory.CreateJob()};
  second.thread.PushFrame(parked);
  WaitGraph graph;
  EXPECT_TRUE(graph.TryAddWait(first.thread, parked.job));
  second.thread.PopFrame();
  EXPECT_TRUE(graph.TryAddWait(second.thread, first.frame.job));
}

}  // namespace
}  // namespace takeaway
