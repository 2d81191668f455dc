#include <stdio.h>
#include <takeaway.h>

// Each task is a number, and its own priority. Small ones push two more.
static void Visit(tq_worker_t* worker, void* task, void* out) {
  const int32_t number = *(int32_t*)task;
  const int32_t children[] = {2 * number, (2 * number) + 1};
  fprintf(out, "worker %u visits %d\n", tq_worker_index(worker), number);
  if (number < 8) tq_worker_push_many(worker, children, 2);
}

int main() {
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = sizeof(int32_t),
                              .key_type = TQ_KEY_I32,
                              .flags = TQ_LOWEST_FIRST,
                              .execute = Visit,
                              .user = stdout};
  const int32_t root = 1;
  tq_queue_t* queue = nullptr;
  tq_status_t status = tq_queue_create(&config, &queue, nullptr);
  if (status == TQ_OK) status = tq_queue_submit(queue, &root, 1, TQ_FOREVER);
  if (status == TQ_OK) status = tq_queue_run(queue);  // On every core.
  tq_queue_destroy(queue);
  puts(tq_status_string(status));
  return status;
}
