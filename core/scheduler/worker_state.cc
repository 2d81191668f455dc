#include "core/scheduler/worker_state.h"

#include <cassert>
#include <utility>

namespace takeaway {

void WorkerState::StartSearching() {
  assert(!is_active());
  if (value_ == Value::kSearching) return;
  value_ = Value::kSearching;
  idle_workers_.StartSearching();
}

void WorkerState::StopSearching() {
  if (value_ != Value::kSearching && value_ != Value::kAcquiring) return;
  value_ = is_active() ? Value::kRunning : Value::kIdle;
  idle_workers_.StopSearching([this] { return injection_.HasAvailableWork(); });
}

bool WorkerState::TryActivate() {
  assert(!is_active());
  token_ = termination_.TryAcquireToRunTasks();
  if (!token_) return false;
  value_ = value_ == Value::kSearching ? Value::kAcquiring : Value::kRunning;
  return true;
}

void WorkerState::Deactivate(WorkToken other_token) {
  assert(is_active() == static_cast<bool>(token_));
  if (is_active()) {
    value_ = value_ == Value::kAcquiring ? Value::kSearching : Value::kIdle;
  }
  other_token.Merge(std::move(token_));
  idle_workers_.Wake(termination_.Release(std::move(other_token)));
}

WorkToken WorkerState::SuspendTask() {
  assert(value_ == Value::kRunning);
  return termination_.TryAcquire();
}

void WorkerState::ResumeTask(WorkToken token) {
  assert(token && (value_ == Value::kIdle || value_ == Value::kRunning));
  termination_.ReleaseNested(std::exchange(token_, std::move(token)));
  value_ = Value::kRunning;
}

void WorkerState::AddKeepAlive() {
  if (!has_keep_alive_) has_keep_alive_ = termination_.TryAddKeepAlive();
}

void WorkerState::RemoveKeepAlive() {
  if (std::exchange(has_keep_alive_, false)) {
    idle_workers_.Wake(termination_.RemoveKeepAlive());
  }
}

}  // namespace takeaway
