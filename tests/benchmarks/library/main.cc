// The benchmark program that calls libtakeaway through its C ABI.

#include "tests/benchmarks/library/handlers.h"

int main() {
  namespace library = bench::library;
  bench::Serve({
      {"tree", "", library::RunTree},
      {"hold", "", library::RunHold},
      {"uneven", "", library::RunUneven},
      {"roads", "", library::RunRoads},
      {"sweep", "", library::RunSweep},
      {"inject", "", library::RunInject},
      {"jobs", "", library::RunJobs},
      {"health", "executor", library::RunHealth},
      {"idle", "server", library::RunIdle},
      {"stranded", "server", library::RunStranded},
      {"reuse", "run", library::RunReuse},
      {"grouped", "spans", library::RunGrouped},
      {"burst", "", library::RunBurst},
  });
}
