#include "core/platform/fork_generation.h"

#include <pthread.h>

#include <atomic>

namespace takeaway {

bool ForkGeneration::RegisterForkHandler() {
  // There is no lock, since fork could copy it while it is held. Threads that
  // race here register twice, which only advances the generation by two. The
  // release pairs with the acquire, so that no object precedes the handler.
  static std::atomic<bool> is_registered = false;
  if (is_registered.load(std::memory_order_acquire)) return true;
  if (pthread_atfork(nullptr, nullptr, [] { ++current_generation_; }) != 0) {
    return false;
  }
  is_registered.store(true, std::memory_order_release);
  return true;
}

}  // namespace takeaway
