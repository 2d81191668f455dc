/* A thread loads the library, uses it, unloads it and exits; then the process
 * forks. Nothing that the library left behind may be called. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "takeaway.h"
#include "tests/c_api/check.h"

#define CALL(function, ...)                                                  \
  CHECK(((__typeof__(&(function)))dlsym(library, #function))(__VA_ARGS__) == \
        TQ_OK)

static void CountTask(tq_worker_t* worker, void* task, void* user) {
  (void)worker;
  ++((int*)user)[*(const unsigned char*)task];
}

static tq_status_t CountJob(tq_job_t* job, void* user) {
  (void)job;
  ++((int*)user)[2];
  return TQ_OK;
}

static void* LoadUseAndUnload(void* path) {
  int counts[3] = {0};
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = 1,
                              .workers = 4,
                              .execute = CountTask,
                              .user = counts};
  const tq_executor_config_t executor_config = {sizeof executor_config};
  const tq_job_spec_t spec = {sizeof spec, CountJob, NULL, counts};
  tq_queue_t* queue = NULL;
  tq_executor_t* executor = NULL;
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  CHECK(library != NULL);
  CALL(tq_queue_create, &config, &queue, NULL);
  CALL(tq_queue_submit, queue, "\0\1", 2, 0);
  CALL(tq_queue_run, queue);
  CALL(tq_queue_destroy, queue);
  CALL(tq_executor_create, &executor_config, &executor, NULL);
  CALL(tq_executor_spawn, executor, &spec, NULL);
  CALL(tq_executor_shutdown, executor, TQ_DRAIN);
  CALL(tq_executor_join, executor, TQ_FOREVER);
  CALL(tq_executor_destroy, executor);
  CHECK(dlclose(library) == 0);
  CHECK(counts[0] == 1 && counts[1] == 1 && counts[2] == 1);
  return NULL;
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (int round = 0; round < 20; ++round) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, LoadUseAndUnload, argv[1]) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
  }
  int status = -1;
  if (fork() == 0) _exit(EXIT_SUCCESS);
  CHECK(wait(&status) > 0 && status == 0);
  return EXIT_SUCCESS;
}
