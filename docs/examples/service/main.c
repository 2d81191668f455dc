// An HTTP service whose event loop keeps answering while every core is busy,
// because the heavy work runs on an executor.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <takeaway.h>
#include <uv.h>

#include "service/http.h"
#include "support/check.h"
#include "support/number.h"
#include "support/options.h"
#include "support/primes.h"
#include "support/random.h"

// Counting the primes below a limit in this range takes about 10 to 100 ms.
constexpr int kMinLimit = 150000;
constexpr int kMaxLimit = 750000;
constexpr int kCompletionsPerTurn = 64;

static const char kUnavailable[] = "503 Service Unavailable";

// Used on the loop's thread only.
typedef struct Service {
  HttpServer http;
  tq_executor_t* executor;
  tq_completions_t* completions;
  uv_poll_t completions_poll;
  uv_signal_t signals[2];
  size_t unanswered;
  bool stopping;
  uint64_t seed;
} Service;

typedef struct Work {
  Service* service;
  HttpConnection* connection;
  tq_job_t* job;
  uint32_t limit;
  uint32_t primes;
} Work;

// On an executor thread.
static tq_status_t RunWork(tq_job_t* job, void* user) {
  Work* work = user;
  for (uint32_t number = 0; number < work->limit; ++number) {
    if (tq_job_cancel_requested(job)) return TQ_CANCELLED;
    work->primes += IsPrime(number);
  }
  return TQ_OK;
}

// On the loop's thread, once for every accepted job.
static void OnWorkDone(tq_status_t result, void* user) {
  Work* work = user;
  if (result == TQ_OK) {
    HttpRespond(work->connection, "200 OK", "%" PRIu32 " primes below %" PRIu32,
                work->primes, work->limit);
  } else {
    HttpRespond(work->connection, kUnavailable, "%s", tq_status_string(result));
  }
  --work->service->unanswered;
  tq_job_release(work->job);
  free(work);
}

static void OnDisconnect(void* work) { tq_job_cancel(((Work*)work)->job); }

static Work* StartWork(Service* service, HttpConnection* connection,
                       uint32_t limit) {
  Work* work = Allocate(1, sizeof *work);
  *work = (Work){.service = service, .connection = connection, .limit = limit};
  const tq_job_spec_t spec = {.struct_size = sizeof spec,
                              .run = RunWork,
                              .done = OnWorkDone,
                              .user = work,
                              .completions = service->completions};
  const tq_status_t status =
      tq_executor_spawn(service->executor, &spec, &work->job);
  if (status != TQ_OK) {  // Rejected, so OnWorkDone will not be called.
    HttpRespond(connection, kUnavailable, "%s", tq_status_string(status));
    free(work);
    return nullptr;
  }
  ++service->unanswered;
  return work;
}

static void RespondWithStats(const Service* service,
                             HttpConnection* connection) {
  tq_executor_stats_t stats = {.struct_size = sizeof stats};
  CHECK_OK(tq_executor_stats(service->executor, &stats));
  HttpRespond(connection, "200 OK",
              "queued %" PRIu64 "\nrunning %" PRIu64 "\nended %" PRIu64
              "\ncancelled %" PRIu64,
              stats.queued, stats.running, stats.ended, stats.cancelled);
}

static void* OnGet(HttpConnection* connection, const char* target, void* user) {
  static const char kWorkBelow[] = "/work?below=";
  Service* service = user;
  if (strcmp(target, "/health") == 0) {
    HttpRespond(connection, "200 OK", "ok");
  } else if (strcmp(target, "/stats") == 0) {
    RespondWithStats(service, connection);
  } else if (strcmp(target, "/work") == 0) {
    const uint32_t extra =
        GenerateRandom(&service->seed, kMaxLimit - kMinLimit);
    return StartWork(service, connection, kMinLimit + extra);
  } else if (strncmp(target, kWorkBelow, strlen(kWorkBelow)) == 0) {
    uint32_t limit = 0;
    if (ParseNumber(target + strlen(kWorkBelow), 0, UINT32_MAX, &limit)) {
      return StartWork(service, connection, limit);
    }
    HttpRespond(connection, "400 Bad Request",
                "below must be a whole number from 0 to %" PRIu32, UINT32_MAX);
  } else {
    HttpRespond(connection, "404 Not Found",
                "try /health, /work, /work?below=N or /stats");
  }
  return nullptr;
}

// With nothing left to watch, the loop ends.
static void CloseIfIdle(Service* service) {
  if (service->stopping && service->unanswered == 0) {
    uv_close((uv_handle_t*)&service->completions_poll, nullptr);
  }
}

static void OnCompletions(uv_poll_t* poll, int result, int) {
  CheckUv(result, "uv_poll");
  Service* service = poll->data;
  tq_completions_dispatch(service->completions, kCompletionsPerTurn);
  CloseIfIdle(service);
}

static void OnSignal(uv_signal_t* handle, int) {
  Service* service = handle->data;
  uv_close((uv_handle_t*)&service->signals[0], nullptr);
  uv_close((uv_handle_t*)&service->signals[1], nullptr);
  HttpStop(&service->http);
  CHECK_OK(tq_executor_shutdown(service->executor, TQ_DISCARD));
  service->stopping = true;
  CloseIfIdle(service);
}

static void WatchCompletions(Service* service, uv_loop_t* loop) {
  CHECK_OK(tq_completions_create(&service->completions, nullptr));
  const int descriptor = tq_completions_fd(service->completions);
  uv_poll_t* poll = &service->completions_poll;
  CheckUv(uv_poll_init(loop, poll, descriptor), "uv_poll_init");
  poll->data = service;
  CheckUv(uv_poll_start(poll, UV_READABLE, OnCompletions), "uv_poll_start");
}

static void WatchSignals(Service* service, uv_loop_t* loop) {
  const int numbers[] = {SIGINT, SIGTERM};
  for (int i = 0; i < 2; ++i) {
    uv_signal_t* handle = &service->signals[i];
    CheckUv(uv_signal_init(loop, handle), "uv_signal_init");
    handle->data = service;
    CheckUv(uv_signal_start(handle, OnSignal, numbers[i]), "uv_signal_start");
  }
  signal(SIGPIPE, SIG_IGN);  // A write to a client that has left just fails.
}

int main(int argc, char** argv) {
  uint32_t port = 8080;
  uint32_t threads = 0;
  uint32_t capacity = 256;
  const Option options[] = {
      {"port", "listen on this port, or any for 0", &port, 0, UINT16_MAX},
      {"threads", "executor threads (default: one per CPU)", &threads, 1,
       TQ_MAX_WORKERS},
      {"capacity", "answer 503 while N jobs wait", &capacity, 1, UINT32_MAX},
      {},
  };
  const Command command = {
      "",
      "Serves /health, /work, /work?below=N and /stats on 127.0.0.1, until\n"
      "SIGINT or SIGTERM.",
      0, options};
  ParseCommand(&command, argc, argv);

  const tq_executor_config_t config = {.struct_size = sizeof config,
                                       .capacity = capacity,
                                       .threads = threads,
                                       .name = "work"};
  Service service = {.http = {OnGet, OnDisconnect, &service},
                     .executor = CreateExecutor(&config)};
  uv_loop_t loop;
  CheckUv(uv_loop_init(&loop), "uv_loop_init");
  WatchCompletions(&service, &loop);
  WatchSignals(&service, &loop);
  printf("Listening on http://127.0.0.1:%d\n",
         HttpListen(&service.http, &loop, (uint16_t)port));
  fflush(stdout);

  uv_run(&loop, UV_RUN_DEFAULT);

  CheckUv(uv_loop_close(&loop), "uv_loop_close");
  CHECK_OK(tq_executor_destroy(service.executor));
  CHECK_OK(tq_completions_destroy(service.completions));
  return 0;
}
