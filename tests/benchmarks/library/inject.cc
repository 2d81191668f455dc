// inject: one outside thread hands tasks singly to one worker.

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/interfaces.h"

namespace bench::library {
namespace {

struct alignas(kBodyAlignment) SumBody {
  using Task = uint64_t;
  void Run(Task task, auto /*push*/) { sum += task; }
  uint64_t sum = 0;
};

}  // namespace

Reply RunInject(const Request& request) {
  const uint64_t count = request.GetNumber("count");
  auto bodies = MakeBodies<SumBody>(1);
  tq_config_t config = MakeConfig(request, sizeof(SumBody::Task));
  config.execute = Execute<SumBody>;
  AssignBodies(bodies, config);

  const uint64_t start = Now();
  const Queue queue = MakeQueue(config);
  CHECK_OK(tq_queue_start(queue.get()));
  if (request.variant() == "enqueuer") {
    tq_enqueuer_t* enqueuer = nullptr;
    CHECK_OK(tq_enqueuer_create(queue.get(), 0, &enqueuer));
    for (uint64_t i = 0; i < count; ++i) {
      const SumBody::Task task = i;
      CHECK_OK(tq_enqueuer_push(enqueuer, &task, 1, TQ_FOREVER));
    }
    tq_enqueuer_destroy(enqueuer);
  } else {
    for (uint64_t i = 0; i < count; ++i)
      SubmitOne(queue.get(), SumBody::Task{i});
  }
  CHECK_OK(tq_queue_wait_idle(queue.get(), TQ_FOREVER));
  return {{"ns", Now() - start}, {"sum", bodies[0].sum}};
}

}  // namespace bench::library
