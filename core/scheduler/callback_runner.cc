#include "core/scheduler/callback_runner.h"

#include <utility>

namespace takeaway {

void CallbackRunner::CallHook(void (*hook)(uint32_t index, void* user),
                              uint32_t index) const {
  if (hook == nullptr) return;
  const CallbackScope scope = EnterScope();
  Invoke([&] { hook(index, config_.threads.user); });
}

void CallbackRunner::CallWake(uint32_t worker_index) const {
  if (config_.wake == nullptr) return;
  Invoke([&] { config_.wake(worker_index, config_.user); });
}

size_t CallbackRunner::CallDrop(DropList& drop_list) const {
  const size_t task_size = config_.format.size;
  const size_t count =
      (drop_list.list.bytes() + drop_list.copied.size()) / task_size;
  const CallbackScope scope = EnterScope();
  const auto drop_each = [&](TaskSpan tasks) {
    if (config_.drop == nullptr) return;
    for (size_t offset = 0; offset < tasks.size(); offset += task_size) {
      Invoke([&] {
        config_.drop(const_cast<char*>(&tasks[offset]), config_.user);
      });
    }
  };
  drop_each(std::exchange(drop_list.copied, {}));
  ChunkCache cache(pool_);
  while (!drop_list.list.empty()) {
    const TaskSpan tasks = drop_list.list.front_span();
    drop_each(tasks);
    drop_list.list.SkipFront(tasks.size(), cache);
  }
  return count;
}

}  // namespace takeaway
