#include "core/executor/job_stack.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

using InboxStack = JobStack<&Job::next_in_inbox>;

std::vector<Job*> TakeOldestFirst(InboxStack& stack) {
  std::vector<Job*> jobs;
  for (Job* job = InboxStack::Reverse(stack.TakeAll().job()); job != nullptr;
       job = InboxStack::GetNext(*job)) {
    jobs.push_back(job);
  }
  return jobs;
}

TEST(JobStack, ReverseRestoresTheOrderOfPushes) {
  JobFactory factory;
  const std::vector jobs = {&factory.CreateJob(), &factory.CreateJob(),
                            &factory.CreateJob()};
  InboxStack stack;
  for (Job* job : jobs) stack.Push(*job);
  EXPECT_EQ(TakeOldestFirst(stack), jobs);
  EXPECT_TRUE(stack.empty());
}

TEST(JobStack, APushKeepsEveryFlagAndTakeAllOnlyTheRequestedOnes) {
  JobFactory factory;
  InboxStack stack;
  stack.SetFlags(1 | 2);
  EXPECT_TRUE(stack.empty());
  stack.Push(factory.CreateJob());
  EXPECT_TRUE(stack.TakeAll(/*kept_flags=*/2).HasFlag(1));
  EXPECT_EQ(stack.LoadHead().word, 2U);
}

TEST(JobStack, TryPushFailsIfAFlagWasSetSinceTheHeadWasLoaded) {
  JobFactory factory;
  InboxStack stack;
  InboxStack::Head head = stack.LoadHead();
  stack.SetFlags(1);
  EXPECT_FALSE(stack.TryPush(factory.CreateJob(), head));
  EXPECT_TRUE(head.HasFlag(1));
  EXPECT_TRUE(stack.empty());
}

TEST(JobStack, SetFlagsIfNewestIgnoresAnOlderJob) {
  JobFactory factory;
  Job& older = factory.CreateJob();
  Job& newer = factory.CreateJob();
  InboxStack stack;
  stack.Push(older);
  stack.Push(newer);
  stack.SetFlagsIfNewest(older, 1);
  EXPECT_FALSE(stack.LoadHead().HasFlag(1));
  stack.SetFlagsIfNewest(newer, 1);
  EXPECT_TRUE(stack.LoadHead().HasFlag(1));
}

}  // namespace
}  // namespace takeaway
