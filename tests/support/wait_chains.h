// Long chains of jobs that wait for each other with TQ_FOREVER. The callbacks
// have small stack frames and do not allocate.
#ifndef TESTS_SUPPORT_WAIT_CHAINS_H_
#define TESTS_SUPPORT_WAIT_CHAINS_H_

#include <cstdint>

#include "tests/support/executor.h"

namespace takeaway::test {

// The job that starts first. With kNewest, every wait is in progress at once.
enum class ChainStart : uint8_t { kOldest, kNewest };

// Queues `length` jobs that each wait for the one spawned before, and expects
// all to succeed. Their priorities are equal, except the newest with kNewest.
void RunWaitChain(Executor& executor, uint32_t length, ChainStart start);

// Runs a job that spawns a child and waits for it, recursively to `depth` jobs,
// and expects all to succeed.
void RunNestedParents(Executor& executor, uint32_t depth);

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_WAIT_CHAINS_H_
