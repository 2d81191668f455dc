// The jobs that a job has spawned and that may not have ended. If it parks
// while another job waits for it, one of them is likely to wake it, so they run
// first: see JobWaiter.
#ifndef TAKEAWAY_CORE_EXECUTOR_CHILD_LIST_H_
#define TAKEAWAY_CORE_EXECUTOR_CHILD_LIST_H_

#include <cstddef>
#include <cstdint>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/base/tuning.h"
#include "core/sync/atomic.h"

namespace takeaway {

class Job;

// A circular list through Job::next_sibling, with a reference to each job.
// Sequential.
class ChildList {
 public:
  // The list is only a hint, and keeps its jobs' memory, so it drops children
  // beyond this number.
  static constexpr size_t kMaxSize = Tune<size_t>(4096, {.stress = 64});

  ChildList() = default;
  // Takes back what Detach returned.
  explicit ChildList(uintptr_t word)
      : back_(reinterpret_cast<Job*>(word & kAddressMask)),
        size_(word >> kAddressBits) {}
  ChildList(const ChildList&) = delete;
  ChildList& operator=(const ChildList&) = delete;
  ~ChildList() {
    if (!empty()) Clear();
  }

  bool empty() const { return back_ == nullptr; }

  // Takes over a reference. Each call also examines two earlier children and
  // releases those that have ended, so the list stays within twice the number
  // that have not.
  void Add(Job& child);
  // Leaves `other` empty.
  void AddAll(ChildList& other);
  // The caller takes over the reference. Null if the list is empty.
  Job* PopFront();
  void Clear();
  // Gives up the list, as one word that is even, and 0 if the list is empty.
  uintptr_t Detach() {
    return reinterpret_cast<uintptr_t>(std::exchange(back_, nullptr)) |
           std::exchange(size_, 0) << kAddressBits;
  }

 private:
  // The kernel maps pages below this limit unless it is asked otherwise.
  static constexpr int kAddressBits = 48;
  static constexpr uintptr_t kAddressMask = (uintptr_t{1} << kAddressBits) - 1;

  Job* back_ = nullptr;
  size_t size_ = 0;
};

// A ChildList under a spin lock, in one word. Only an executor's own threads
// lock it.
class SharedChildList {
 public:
  ~SharedChildList() { const ChildList list(word_.Load(kRelaxed)); }

  // A hint, unless the caller was the last to modify it.
  bool empty() const { return word_.Load(kRelaxed) == 0; }
  void Modify(absl::FunctionRef<void(ChildList&)> modify);

 private:
  static constexpr uintptr_t kLocked = 1;

  // The release that unlocks pairs with the acquire that locks.
  Atomic<uintptr_t> word_{0};
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_EXECUTOR_CHILD_LIST_H_
