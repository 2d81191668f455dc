// Runs bodies through each of the queue's interfaces. Pushes go unchecked, as
// a failed one fails the run or its answer.
#ifndef TESTS_BENCHMARKS_LIBRARY_INTERFACES_H_
#define TESTS_BENCHMARKS_LIBRARY_INTERFACES_H_

#include <takeaway.h>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "tests/benchmarks/library/queue.h"
#include "tests/benchmarks/workloads/body.h"

namespace bench::library {

// Cheaper than asking for the worker's index in every task.
template <typename Body>
inline thread_local Body* this_thread_body = nullptr;

template <typename Body>
void BindBody(uint32_t index, void* bodies) {
  this_thread_body<Body> = static_cast<Body*>(bodies) + index;
}

// Makes the calling thread worker 0, and gives each library thread its body.
template <typename Body>
void AssignBodies(std::vector<Body>& bodies, tq_config_t& config) {
  config.user = bodies.data();
  config.on_start = BindBody<Body>;
  BindBody<Body>(0, bodies.data());
}

inline auto PushTo(tq_worker_t* worker) {
  return [worker](const auto& child) { tq_worker_push(worker, &child); };
}

template <typename Body>
void Execute(tq_worker_t* worker, void* task, void* /*user*/) {
  this_thread_body<Body>->Run(*static_cast<typename Body::Task*>(task),
                              PushTo(worker));
}

// Gathers a span's children, to push many in one call.
template <typename Body>
void ExecuteBatch(tq_worker_t* worker, void* data, size_t count,
                  void* /*user*/) {
  using Task = typename Body::Task;
  Body& body = *this_thread_body<Body>;
  std::span<const Task> tasks(static_cast<const Task*>(data), count);
  std::array<Task, 2048> children;
  Task* end = children.data();
  const auto flush = [&] {
    if (end == children.data()) return;
    tq_worker_push_many(worker, children.data(), end - children.data());
    end = children.data();
  };
  if constexpr (requires { Body::kMaxChildren; }) {
    while (!tasks.empty()) {
      const size_t fit =
          std::min(tasks.size(), children.size() / Body::kMaxChildren);
      for (const Task task : tasks.first(fit)) {
        body.Run(task, [&](Task child) { *end++ = child; });
      }
      tasks = tasks.subspan(fit);
      flush();
    }
  } else {
    if constexpr (requires { body.Prefetch(tasks[0]); }) {
      for (const Task task : tasks) body.Prefetch(task);
    }
    for (const Task task : tasks) {
      body.Run(task, [&](Task child) {
        *end++ = child;
        if (end == children.data() + children.size()) flush();
      });
    }
    flush();
  }
}

template <typename Body>
void PullUntilClosed(tq_queue_t* queue, uint32_t index, Body& body) {
  tq_worker_t* worker = nullptr;
  CHECK_OK(tq_worker_create(queue, index, &worker));
  this_thread_body<Body> = &body;
  for (typename Body::Task task; tq_worker_next(worker, &task) == TQ_OK;) {
    body.Run(task, PushTo(worker));
  }
  tq_worker_destroy(worker);
}

// Creates a queue, calls seed(queue) and runs it through the interface that the
// variant names. Returns the time that all this took.
template <typename Body>
uint64_t Schedule(const Request& request, tq_config_t config,
                  std::vector<Body>& bodies, auto seed,
                  decltype(config.execute_batch) batch = ExecuteBatch<Body>) {
  const bool pull = request.variant() == "next";
  AssignBodies(bodies, config);
  if (pull) {
    config.flags |= TQ_ONESHOT;
  } else if (request.variant() == "task") {
    config.execute = Execute<Body>;
  } else if (request.variant() == "spans") {
    config.execute_batch = batch;
  } else {
    ExitWithError("unknown interface: %s", request.variant().c_str());
  }
  const uint64_t start = Now();
  const Queue queue = MakeQueue(config);
  seed(queue.get());
  if (pull) {
    RunOnThreads(config.workers, [&](uint32_t index) {
      PullUntilClosed(queue.get(), index, bodies[index]);
    });
  } else {
    CHECK_OK(tq_queue_run(queue.get()));
  }
  return Now() - start;
}

}  // namespace bench::library

#endif  // TESTS_BENCHMARKS_LIBRARY_INTERFACES_H_
