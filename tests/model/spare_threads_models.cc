// SpareThreads alone. The checker reports a thread that is never joined.
#include <array>
#include <cstdint>

#include "core/executor/spare_threads.h"
#include "tests/model/checker/checker.h"
#include "tests/model/fixture.h"

namespace takeaway::model {
namespace {

// The first thread starts another while the model starts one too.
MODEL(SpareThreads, StayWithinTheLimitAndAreJoined, SampleExecutions(2000)) {
  const ThreadOptions options;
  std::array<RaceCheck, 6> payloads;  // for each body, then each exit
  uint32_t exit_count = 0;
  uint32_t running_count = 0;
  SpareThreads spares(options, /*max_count=*/1 + ChooseBelow(3),
                      [&] { payloads[3 + exit_count++].RecordAccess(); });
  const auto run_body = [&](uint32_t index) {
    Require(++running_count <= spares.max_count(),
            "at most max_count bodies run");
    YieldCpu();
    payloads[index].RecordAccess();
    --running_count;
  };
  const auto start_and_run = [&] {
    spares.Start(1, [&] { run_body(1); });
    run_body(0);
  };
  RequireOk(spares.Start(0, start_and_run));
  spares.Start(2, [&] { run_body(2); });
  Require(spares.WaitUntilNone(kNoDeadline), "the wait does not time out");
  for (RaceCheck& payload : payloads) payload.RecordAccess();
}

}  // namespace
}  // namespace takeaway::model
