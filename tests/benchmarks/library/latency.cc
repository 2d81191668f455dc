// What a queue costs, and how soon it reacts, when it has little to do.

#include <sys/resource.h>

#include <atomic>
#include <future>
#include <vector>

#include "tests/benchmarks/library/handlers.h"
#include "tests/benchmarks/library/queue.h"

namespace bench::library {
namespace {

// Long enough for every worker to park without a timeout.
constexpr uint64_t kParkDelay = 20 * kMillisecond;

Queue MakeCountingQueue(const Request& request, std::atomic<uint64_t>& tasks) {
  tq_config_t config = MakeConfig(request, sizeof(uint64_t));
  config.user = &tasks;
  config.execute = [](tq_worker_t*, void*, void* user) {
    ++*static_cast<std::atomic<uint64_t>*>(user);
  };
  return MakeQueue(config);
}

// Of all threads but the caller.
struct OtherThreadsUsage {
  OtherThreadsUsage() {
    rusage process;
    rusage thread;
    getrusage(RUSAGE_SELF, &process);
    getrusage(RUSAGE_THREAD, &thread);
    sleeps = process.ru_nvcsw - thread.ru_nvcsw;
    const uint64_t own = Now(CLOCK_THREAD_CPUTIME_ID);
    cpu = Now(CLOCK_PROCESS_CPUTIME_ID) - own;
  }
  uint64_t sleeps;
  uint64_t cpu;
};

// A parent works, pushes a child, and blocks until the child has started.
struct BlockingParent {
  enum class Task : uint8_t { kParent, kChild };

  void Run(tq_worker_t* worker, Task task) {
    if (task == Task::kChild) {
      child_started.set_value(Now());
      return;
    }
    Spin(work);
    child_started = {};
    std::future<uint64_t> started = child_started.get_future();
    const Task child = Task::kChild;
    const uint64_t pushed = Now();
    CHECK_OK(tq_worker_push(worker, &child));
    delays.push_back(started.get() - pushed);
  }

  uint64_t work;
  std::promise<uint64_t> child_started;
  std::vector<uint64_t> delays;
};

}  // namespace

// Lets ticks= milliseconds pass, with trickle=1 submitting a task in each. The
// CPU time is the workers' and that of the submit calls.
Reply RunIdle(const Request& request) {
  const uint32_t ticks = request.GetNumber("ticks");
  const bool trickle = request.GetFlag("trickle");
  std::atomic<uint64_t> tasks = 0;
  const Queue queue = MakeCountingQueue(request, tasks);
  CHECK_OK(tq_queue_start(queue.get()));
  SubmitOne(queue.get(), uint64_t{0});
  Sleep(kParkDelay);

  const uint64_t start = Now();
  const OtherThreadsUsage before;
  uint64_t submitting = 0;
  for (uint32_t tick = 0; tick < ticks; ++tick) {
    if (trickle) {
      const uint64_t called = Now(CLOCK_THREAD_CPUTIME_ID);
      SubmitOne(queue.get(), uint64_t{0});
      submitting += Now(CLOCK_THREAD_CPUTIME_ID) - called;
    }
    Sleep(kMillisecond);
  }
  const OtherThreadsUsage after;
  const uint64_t ns = Now() - start;
  CHECK_OK(tq_queue_wait_idle(queue.get(), TQ_FOREVER));
  // The two CPU clocks are read a moment apart, so no use can look negative.
  const uint64_t workers = std::max(after.cpu, before.cpu) - before.cpu;
  return {{"ns", ns},
          {"cpu_ns", workers + submitting},
          {"wakes", after.sleeps - before.sleeps},
          {"tasks", tasks},
          {"expected_tasks", 1 + (trickle ? ticks : 0)}};
}

// The queue rests for rest_us= before each parent, which works for work_us=.
Reply RunStranded(const Request& request) {
  const uint32_t count = request.GetNumber("count");
  BlockingParent parent = {request.GetNumber("work_us") * kMicrosecond};
  tq_config_t config = MakeConfig(request, sizeof(BlockingParent::Task));
  config.user = &parent;
  config.execute = [](tq_worker_t* worker, void* task, void* user) {
    static_cast<BlockingParent*>(user)->Run(
        worker, *static_cast<BlockingParent::Task*>(task));
  };
  const Queue queue = MakeQueue(config);
  CHECK_OK(tq_queue_start(queue.get()));
  for (uint32_t i = 0; i < count; ++i) {
    Sleep(request.GetNumber("rest_us") * kMicrosecond);
    SubmitOne(queue.get(), BlockingParent::Task::kParent);
    CHECK_OK(tq_queue_wait_idle(queue.get(), TQ_FOREVER));
  }
  return {{"p99_ns", ComputeP99(parent.delays)},
          {"tasks", parent.delays.size()},
          {"expected_tasks", count}};
}

Reply RunReuse(const Request& request) {
  const uint32_t count = request.GetNumber("count");
  std::atomic<uint64_t> tasks = 0;
  const Queue queue = MakeCountingQueue(request, tasks);
  const uint64_t start = Now();
  for (uint64_t run = 0; run < count; ++run) {
    SubmitOne(queue.get(), run);
    CHECK_OK(tq_queue_run(queue.get()));
  }
  return {{"ns", Now() - start}, {"tasks", tasks}, {"expected_tasks", count}};
}

}  // namespace bench::library
