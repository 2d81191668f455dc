// Calls that the examples expect to succeed.
#ifndef DOCS_EXAMPLES_SUPPORT_CHECK_H_
#define DOCS_EXAMPLES_SUPPORT_CHECK_H_

#include <pthread.h>
#include <string.h>
#include <takeaway.h>

#include "support/fatal_error.h"

#define CHECK_OK(call) CheckStatus((call), #call)

static inline void CheckStatus(tq_status_t status, const char* call) {
  if (status != TQ_OK) ExitWithError("%s: %s", call, tq_status_string(status));
}

static inline tq_queue_t* CreateQueue(const tq_config_t* config) {
  tq_queue_t* queue = nullptr;
  tq_error_t error;
  if (tq_queue_create(config, &queue, &error) != TQ_OK) {
    ExitWithError("cannot create the queue: %s", error.message);
  }
  return queue;
}

static inline tq_executor_t* CreateExecutor(
    const tq_executor_config_t* config) {
  tq_executor_t* executor = nullptr;
  tq_error_t error;
  if (tq_executor_create(config, &executor, &error) != TQ_OK) {
    ExitWithError("cannot create the executor: %s", error.message);
  }
  return executor;
}

static inline pthread_t StartThread(void* (*run)(void*), void* user) {
  pthread_t thread;
  const int error = pthread_create(&thread, nullptr, run, user);
  if (error != 0) ExitWithError("cannot start a thread: %s", strerror(error));
  return thread;
}

#endif  // DOCS_EXAMPLES_SUPPORT_CHECK_H_
