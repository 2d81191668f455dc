#include "core/executor/child_list.h"

#include "core/executor/job.h"
#include "core/sync/backoff.h"

namespace takeaway {

void ChildList::Add(Job& child) {
  for (int count = 0; count < 2 && !empty(); ++count) {
    if (size_ == kMaxSize || back_->next_sibling->has_ended()) {
      PopFront()->Release();
    } else {
      back_ = back_->next_sibling;
    }
  }
  child.next_sibling =
      empty() ? &child : std::exchange(back_->next_sibling, &child);
  back_ = &child;
  ++size_;
}

void ChildList::AddAll(ChildList& other) {
  while (Job* child = other.PopFront()) Add(*child);
}

Job* ChildList::PopFront() {
  if (empty()) return nullptr;
  --size_;
  Job* const front = back_->next_sibling;
  if (front == back_) {
    back_ = nullptr;
  } else {
    back_->next_sibling = front->next_sibling;
  }
  return front;
}

[[gnu::noinline]] void ChildList::Clear() {
  while (Job* child = PopFront()) child->Release();
}

[[gnu::noinline]] void SharedChildList::Modify(
    absl::FunctionRef<void(ChildList&)> modify) {
  uintptr_t word = 0;
  for (Backoff backoff; (word = word_.Exchange(kLocked, kAcquire)) == kLocked;)
    backoff.Wait();
  ChildList list(word);
  modify(list);
  word_.Store(list.Detach(), kRelease);
}

}  // namespace takeaway
