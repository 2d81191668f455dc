// A body is one worker's task code and counters. The library and its peers run
// the same bodies: body.Run(task, push) calls push(child) for each child.
#ifndef TESTS_BENCHMARKS_WORKLOADS_BODY_H_
#define TESTS_BENCHMARKS_WORKLOADS_BODY_H_

#include <cstdint>
#include <thread>
#include <type_traits>
#include <variant>
#include <vector>

#include "tests/benchmarks/harness/clock.h"
#include "tests/benchmarks/harness/protocol.h"
#include "tests/benchmarks/harness/task_log.h"

namespace bench {

// Keeps workers' counters apart, also from the adjacent-line prefetcher.
inline constexpr size_t kBodyAlignment = 128;

// A TaskLog in a run that measures rank error; nothing in a timed run.
template <bool kLogged>
struct OptionalLog {
  void Take(uint32_t key) {
    if constexpr (kLogged) log.Take(key, Now());
  }
  void Push(uint32_t key) {
    if constexpr (kLogged) log.Push(key);
  }

  [[no_unique_address]] std::conditional_t<kLogged, TaskLog, std::monostate>
      log;
};

// Calls run with std::true_type if the request asks for a log.
Reply RunWithLogging(const Request& request, auto run) {
  return request.GetText("log") ? run(std::true_type())
                                : run(std::false_type());
}

template <typename Body>
void SaveLogs(const Request& request, const std::vector<Body>& bodies) {
  if constexpr (requires { bodies[0].log.log.AppendTo(""); }) {
    const std::string path = request.GetText("log").value_or("");
    for (const Body& body : bodies) body.log.log.AppendTo(path);
  }
}

template <typename Body>
std::vector<Body> MakeBodies(uint32_t workers, const auto&... arguments) {
  std::vector<Body> bodies;
  bodies.reserve(workers);
  while (bodies.size() < workers) bodies.push_back(Body{arguments...});
  return bodies;
}

template <typename Body>
uint64_t SumCounters(const std::vector<Body>& bodies,
                     uint64_t Body::* counter) {
  uint64_t total = 0;
  for (const Body& body : bodies) total += body.*counter;
  return total;
}

// Runs work(index) for each worker; the caller is worker 0.
void RunOnThreads(uint32_t workers, auto work) {
  std::vector<std::jthread> threads;
  for (uint32_t index = 1; index < workers; ++index) {
    threads.emplace_back(work, index);
  }
  work(0);
}

}  // namespace bench

#endif  // TESTS_BENCHMARKS_WORKLOADS_BODY_H_
