// A fence that one thread issues for every thread of the process. It pairs with
// CompilerFence, so that the frequent side of a protocol needs no instruction.
#ifndef TAKEAWAY_CORE_PLATFORM_PROCESS_FENCE_H_
#define TAKEAWAY_CORE_PLATFORM_PROCESS_FENCE_H_

namespace takeaway {

// Returns false if the system refuses. Both sides then need FullFence.
bool RegisterProcessFence();

// Interrupts every processor that is running a thread of this process.
void IssueProcessFence();

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_PROCESS_FENCE_H_
