// Mutex and ConditionVariable, in isolation.

#include "core/sync/condition_variable.h"
#include "core/sync/mutex.h"
#include "tests/model/checker/checker.h"

namespace takeaway::model {
namespace {

MODEL(Mutex, ExcludesAndWakesOtherThreads, SearchExhaustively(4)) {
  Mutex mutex;
  RaceCheck data;
  const auto access_data = [&] {
    MutexLock lock(mutex);
    data.RecordAccess();
  };
  RunConcurrently({access_data, access_data, access_data});
}

MODEL(Mutex, ConditionVariableWakesEveryWaiter, SearchExhaustively(3)) {
  Mutex mutex;
  ConditionVariable changed;
  bool is_ready = false;
  const auto wait_until_ready = [&] {
    MutexLock lock(mutex);
    while (!is_ready) changed.Wait(mutex);
  };
  RunConcurrently({wait_until_ready, wait_until_ready, [&] {
                     MutexLock lock(mutex);
                     is_ready = true;
                     changed.NotifyAll();
                   }});
}

}  // namespace
}  // namespace takeaway::model
