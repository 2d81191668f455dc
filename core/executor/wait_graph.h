// Detects waits that could never end. One graph serves every executor of the
// process, since a job may wait for a job of another.
//
// A job cannot end while the thread on whose stack it runs is blocked. So there
// is an edge from a job to its `runner`, and from a thread to its
// `awaited_job`. Only a thread that blocks can close a cycle, and it searches
// the graph under the lock first. A thread sets and clears `runner` before it
// next takes the lock, and takes it before it exits. So every edge to a blocked
// thread is current, and no edge leads to a thread that has exited.
#ifndef TAKEAWAY_CORE_EXECUTOR_WAIT_GRAPH_H_
#define TAKEAWAY_CORE_EXECUTOR_WAIT_GRAPH_H_

#include <cstdint>

#include "core/executor/executor_thread.h"
#include "core/sync/atomic.h"

namespace takeaway {

// Thread-safe.
class WaitGraph {
 public:
  // Returns false, adding no edge, if `job` cannot end until `thread`
  // continues.
  bool TryAddWait(ExecutorThread& thread, const Job& job);
  // Also call before `thread` exits.
  void RemoveWait(ExecutorThread& thread);

 private:
  void Lock();
  void Unlock() { lock_.Store(0, kRelease); }

  // A spin lock that holds its holder's fork generation plus one, so that a
  // forked child can take it over. The release in Unlock pairs with the acquire
  // in Lock.
  Atomic<uint32_t> lock_{0};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_WAIT_GRAPH_H_
