// The functions of core/platform that need no access to Relacy.
#include <cstdlib>
#include <cstring>

#include "absl/container/inlined_vector.h"
#include "core/base/compiler.h"
#include "core/platform/cpu_count.h"
#include "core/platform/pages.h"
#include "core/platform/pollable_event.h"
#include "core/platform/thread.h"
#include "tests/model/checker/checker.h"

namespace takeaway {
namespace {

// The counter of the only PollableEvent. The kernel's lock on an eventfd orders
// memory, so every access is acq_rel.
Atomic<uint32_t>* event_counter = nullptr;

}  // namespace

namespace model {

void RunConcurrently(std::initializer_list<absl::FunctionRef<void()>> bodies) {
  using Body = absl::FunctionRef<void()>;
  const auto call_body = [](void* body) -> void* {
    (*static_cast<Body*>(body))();
    return nullptr;
  };
  absl::InlinedVector<ThreadHandle, 4> threads;
  for (const Body* body = bodies.begin() + 1; body != bodies.end(); ++body) {
    const auto thread = StartThread({}, call_body, const_cast<Body*>(body));
    Require(thread.has_value(), "the model is within the thread limit");
    threads.push_back(*thread);
  }
  (*bodies.begin())();
  for (const ThreadHandle thread : threads) JoinThread(thread);
}

bool IsReadable() { return event_counter->FetchAdd(0, kAcqRel) != 0; }

void WaitUntilReadable() {
  while (!IsReadable()) FutexWait(*event_counter, 0, kNoDeadline);
}

}  // namespace model

std::expected<void, SystemError> ConfigureCurrentThread(
    const ThreadOptions& /*options*/, uint32_t /*index*/) {
  return {};
}

std::shared_ptr<const ThreadEnvironment> CaptureThreadEnvironment() {
  return nullptr;
}

// With 0 a wait never runs a job inline, and with SIZE_MAX it always may.
size_t GetStackBytes(const ThreadOptions& options) {
  return options.stack_bytes;
}

void YieldCpu() { CpuPause(); }

// These counts allow zero, one and two spinning workers.
uint32_t CountAffinityCpus() { return 1U << model::ChooseBelow(3); }

void* MapPages(size_t bytes) {
  if (model::ShouldFailMapPages()) return nullptr;
  return std::memset(std::aligned_alloc(kCacheLineBytes, bytes), 0, bytes);
}

void UnmapPages(void* pages, size_t /*bytes*/) { std::free(pages); }

std::expected<PollableEvent, SystemError> PollableEvent::Create() {
  event_counter = new Atomic<uint32_t>;
  return PollableEvent(0);
}

PollableEvent::~PollableEvent() {
  if (descriptor_ >= 0) delete event_counter;
}

void PollableEvent::Set() const {
  event_counter->FetchAdd(1, kAcqRel);
  FutexWakeAll(event_counter);
}

void PollableEvent::Reset() const { event_counter->Exchange(0, kAcqRel); }

}  // namespace takeaway
