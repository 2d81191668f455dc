#include "knapsack/branch_and_bound.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <takeaway.h>

#include "support/check.h"

// A choice for each item before `next`.
typedef struct Node {
  uint32_t next;
  uint32_t remaining;
  uint32_t value;
  uint32_t bound;  // No way to finish is worth more.
} Node;

typedef struct Search {
  const Instance* instance;
  tq_queue_t* queue;
  uint32_t root_bound;
  _Atomic uint32_t best;  // The greatest value packed so far.
  _Atomic uint64_t nodes_made;
  _Atomic uint64_t nodes_run;
  _Atomic uint64_t nodes_dropped;
} Search;

// Our reason for cancelling: any number that is not one of the library's.
constexpr int kProvedBest = 100;

// Fills the remaining capacity in order, with a fraction of the first item that
// is too heavy.
static uint32_t ComputeBound(const Instance* instance, Node node) {
  for (; node.next < instance->count; ++node.next) {
    const Item item = instance->items[node.next];
    if (item.weight > node.remaining) {
      return node.value + (item.value * node.remaining / item.weight);
    }
    node.remaining -= item.weight;
    node.value += item.value;
  }
  return node.value;
}

// Fills the remaining capacity with whole items, which gives a value to beat.
static void PackGreedily(Search* search, Node node) {
  for (; node.next < search->instance->count; ++node.next) {
    const Item item = search->instance->items[node.next];
    if (item.weight > node.remaining) continue;
    node.remaining -= item.weight;
    node.value += item.value;
  }
  uint32_t best = search->best;
  while (node.value > best &&
         !atomic_compare_exchange_weak(&search->best, &best, node.value)) {
  }
  if (node.value == search->root_bound) {
    CHECK_OK(tq_queue_cancel(search->queue, kProvedBest));
  }
}

static Node* NewNode(Search* search, Node contents) {
  Node* node = Allocate(1, sizeof *node);
  *node = contents;
  ++search->nodes_made;
  return node;
}

// The greater bound first, and among equals the node nearer to a leaf.
static int CompareNodes(const void* a, const void* b, void*) {
  const Node* left = *(Node* const*)a;
  const Node* right = *(Node* const*)b;
  if (left->bound != right->bound) return left->bound > right->bound ? 1 : -1;
  return (int)left->next - (int)right->next;
}

static void DropNode(void* task, void* user) {
  Search* search = user;
  free(*(Node**)task);
  ++search->nodes_dropped;
}

static void PushIfPromising(Search* search, tq_worker_t* worker, Node child) {
  child.bound = ComputeBound(search->instance, child);
  if (child.bound <= search->best) return;
  Node* node = NewNode(search, child);
  // A push that fails takes nothing, so the node is still ours to free.
  if (tq_worker_push(worker, (void*)&node) != TQ_OK) free(node);
}

static void Branch(tq_worker_t* worker, void* task, void* user) {
  Search* search = user;
  const Node node = **(Node**)task;
  free(*(Node**)task);
  ++search->nodes_run;
  if (node.bound <= search->best) return;
  PackGreedily(search, node);
  if (node.next == search->instance->count) return;

  const Item item = search->instance->items[node.next];
  PushIfPromising(search, worker,
                  (Node){node.next + 1, node.remaining, node.value});
  if (item.weight <= node.remaining) {
    PushIfPromising(search, worker,
                    (Node){node.next + 1, node.remaining - item.weight,
                           node.value + item.value});
  }
}

Solution SolveByBranchAndBound(const Instance* instance, uint32_t workers) {
  Node empty = {.remaining = instance->capacity};
  empty.bound = ComputeBound(instance, empty);
  Search search = {.instance = instance, .root_bound = empty.bound};
  const tq_config_t config = {
      .struct_size = sizeof config,
      .task_size = sizeof(Node*),
      .workers = workers,
      .compare = CompareNodes,
      .execute = Branch,
      .drop = DropNode,
      .user = &search,
  };
  search.queue = CreateQueue(&config);
  Node* root = NewNode(&search, empty);
  CHECK_OK(tq_queue_submit(search.queue, (void*)&root, 1, TQ_FOREVER));
  const tq_status_t status = tq_queue_run(search.queue);
  if (status != kProvedBest) CheckStatus(status, "tq_queue_run");
  CHECK_OK(tq_queue_destroy(search.queue));
  return (Solution){search.best, search.nodes_made, search.nodes_run,
                    search.nodes_dropped};
}
