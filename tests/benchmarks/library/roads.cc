#include "tests/benchmarks/workloads/roads.h"

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/interfaces.h"

namespace bench::library {

Reply RunRoads(const Request& request) {
  const tq_config_t config = MakeKeyedConfig(request);
  return TimeRoads</*kShared=*/true>(
      request, config.workers, [&](auto& bodies) {
        return Schedule(request, config, bodies, [](tq_queue_t* queue) {
          SubmitOne(queue, kRoadsSeed);
        });
      });
}

}  // namespace bench::library
