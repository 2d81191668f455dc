// A job server: it takes jobs from standard input for as long as they come,
// and runs the most urgent first.
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <takeaway.h>
#include <unistd.h>

#include "support/check.h"
#include "support/number.h"
#include "support/options.h"
#include "support/primes.h"
#include "support/text_reader.h"

// A job that has started runs to its end, so none may take long.
constexpr int kMaxLimit = 10000000;

typedef struct Job {
  uint64_t line;
  uint32_t priority;
  uint32_t limit;
} Job;

typedef struct Server {
  tq_queue_t* queue;
  sigset_t stop_signals;
  int stopped;  // An eventfd, readable once a signal has come.
} Server;

static void RunJob(tq_worker_t*, void* task, void* user) {
  const Job* job = task;
  fprintf(user, "job %" PRIu64 ": %" PRIu32 " primes below %" PRIu32 "\n",
          job->line, CountPrimes(0, job->limit), job->limit);
}

static void DropJob(void* task, void* user) {
  fprintf(user, "job %" PRIu64 ": dropped\n", ((const Job*)task)->line);
}

// Library threads block these signals, so this thread alone receives them.
static void* AwaitSignal(void* user) {
  const Server* server = user;
  int signal_number = 0;
  sigwait(&server->stop_signals, &signal_number);
  CHECK_OK(tq_queue_shutdown(server->queue, TQ_DISCARD));
  eventfd_write(server->stopped, 1);
  return nullptr;
}

// Standard input, which ends early at a signal.
static ssize_t ReadInput(void* user, char* buffer, size_t size) {
  const Server* server = user;
  struct pollfd ready[] = {{server->stopped, POLLIN}, {STDIN_FILENO, POLLIN}};
  if (poll(ready, 2, -1) < 0) return -1;
  return ready[0].revents != 0 ? 0 : read(STDIN_FILENO, buffer, size);
}

// Takes the reader's error, if it has one, so that it can go on.
static bool ReportError(TextReader* reader) {
  if (!reader->failed) return false;
  fprintf(stderr, "%s\n", reader->error);
  reader->failed = false;
  return true;
}

// Returns whether every line was a job.
static bool AcceptJobs(tq_queue_t* queue, TextReader* reader) {
  bool all_valid = true;
  tq_enqueuer_t* enqueuer = nullptr;
  tq_status_t status = tq_enqueuer_create(queue, TQ_ANY_WORKER, &enqueuer);
  while (status == TQ_OK && ReadNextLine(reader)) {
    Job job = {.line = reader->line_number};
    job.priority = ReadNumber(reader, "the priority", 0, UINT32_MAX);
    job.limit = ReadNumber(reader, "the limit", 0, kMaxLimit);
    ExpectLineEnd(reader);
    if (ReportError(reader)) {
      all_valid = false;
    } else {
      // Waits while the queue is full, which in turn holds the sender back.
      status = tq_enqueuer_push(enqueuer, &job, 1, TQ_FOREVER);
    }
  }
  tq_enqueuer_destroy(enqueuer);
  if (status != TQ_CLOSED) CheckStatus(status, "cannot queue a job");
  return !ReportError(reader) && all_valid;
}

static bool Serve(Server* server) {
  static TextReader reader;
  reader.file =
      fopencookie(server, "r", (cookie_io_functions_t){.read = ReadInput});
  if (reader.file == nullptr) ExitWithError("fopencookie: %s", strerror(errno));
  const bool all_valid = AcceptJobs(server->queue, &reader);
  fclose(reader.file);

  CHECK_OK(tq_queue_shutdown(server->queue, TQ_DRAIN));
  CHECK_OK(tq_queue_join(server->queue, TQ_FOREVER));
  tq_stats_t stats = {.struct_size = sizeof stats};
  CHECK_OK(tq_queue_stats(server->queue, TQ_ALL_WORKERS, &stats));
  printf("%" PRIu64 " run, %" PRIu64 " dropped\n", stats.run, stats.dropped);
  return all_valid;
}

static tq_queue_t* StartQueue(uint32_t workers, uint32_t capacity) {
  const tq_config_t config = {
      .struct_size = sizeof config,
      .task_size = sizeof(Job),
      .capacity = capacity,
      .workers = workers,
      .key_type = TQ_KEY_U32,
      .key_offset = offsetof(Job, priority),
      .execute = RunJob,
      .drop = DropJob,
      .user = stdout,
      .name = "jobs",
  };
  tq_queue_t* queue = CreateQueue(&config);
  CHECK_OK(tq_queue_start(queue));
  return queue;
}

int main(int argc, char** argv) {
  uint32_t workers = 0;
  uint32_t capacity = 1000;
  const Option options[] = {
      MakeWorkersOption(&workers),
      {"capacity", "stop reading while N jobs wait", &capacity, 1, UINT32_MAX},
      {},
  };
  const Command command = {
      "< JOBS",
      "For each line \"PRIORITY LIMIT\", counts the primes below LIMIT, the\n"
      "greatest priority first. At the end of the input it finishes every "
      "job;\n"
      "at SIGINT or SIGTERM it drops those that have not started.",
      0, options};
  ParseCommand(&command, argc, argv);
  setvbuf(stdout, nullptr, _IOLBF, 0);

  Server server = {.queue = StartQueue(workers, capacity),
                   .stopped = eventfd(0, EFD_CLOEXEC)};
  if (server.stopped < 0) ExitWithError("eventfd: %s", strerror(errno));
  sigemptyset(&server.stop_signals);
  sigaddset(&server.stop_signals, SIGINT);
  sigaddset(&server.stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &server.stop_signals, nullptr);
  const pthread_t signal_thread = StartThread(AwaitSignal, &server);

  const bool all_valid = Serve(&server);

  pthread_kill(signal_thread, SIGINT);  // In case none came.
  pthread_join(signal_thread, nullptr);
  CHECK_OK(tq_queue_destroy(server.queue));
  close(server.stopped);
  return all_valid ? EXIT_SUCCESS : EXIT_FAILURE;
}
