// libuv's own thread pool.

#include <uv.h>

#include <string>
#include <vector>

#include "tests/benchmarks/peers/handlers.h"
#include "tests/benchmarks/workloads/health.h"

namespace bench::peers {
namespace {

// Starts the pool, whose size the first request of a process fixes.
uv_loop_t* StartThreadPool(const Request& request) {
  uv_os_setenv("UV_THREADPOOL_SIZE",
               std::to_string(request.GetNumber("workers")).c_str());
  uv_loop_t* loop = uv_default_loop();
  uv_work_t first;
  uv_queue_work(loop, &first, [](uv_work_t*) {}, nullptr);
  uv_run(loop, UV_RUN_DEFAULT);
  return loop;
}

struct Echo : uv_work_t {
  uint32_t index;
  uint32_t result;
};

}  // namespace

Reply RunJobsOnLibuv(const Request& request) {
  uv_loop_t* loop = StartThreadPool(request);
  const uint32_t count = request.GetNumber("count");
  const uint32_t batch_size = request.variant() == "round_trip" ? 1 : count;
  const uint64_t start = Now();
  std::vector<Echo> echoes(batch_size);
  uint64_t sum = 0;
  for (uint32_t index = 0; index < count;) {
    for (Echo& echo : echoes) {
      echo.index = index++;
      uv_queue_work(
          loop, &echo,
          [](uv_work_t* work) {
            auto* self = static_cast<Echo*>(work);
            self->result = self->index;
          },
          nullptr);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    for (const Echo& echo : echoes) sum += echo.result;
  }
  return {{"ns", Now() - start}, {"sum", sum}};
}

Reply RunHealthOnLibuv(const Request& request) {
  uv_loop_t* loop = StartThreadPool(request);
  Health health(request);
  std::vector<uv_work_t> jobs(health.jobs());
  for (uv_work_t& job : jobs) {
    job.data = &health;
    uv_queue_work(
        loop, &job,
        [](uv_work_t* work) { static_cast<Health*>(work->data)->Run(); },
        nullptr);
  }
  Reply reply = health.MeasureLateness();
  uv_run(loop, UV_RUN_DEFAULT);
  return reply;
}

}  // namespace bench::peers
