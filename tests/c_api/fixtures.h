// Fixtures that repeat a test across worker counts and orders.
#ifndef TESTS_C_API_FIXTURES_H_
#define TESTS_C_API_FIXTURES_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <ostream>
#include <vector>

#include "tests/support/queue.h"

namespace takeaway::test {

struct QueueParams {
  uint32_t workers;
  Order order;
};
void PrintTo(const QueueParams& params, std::ostream* out);

class QueueParamsTest : public testing::TestWithParam<QueueParams> {
 protected:
  static uint32_t workers() { return GetParam().workers; }
  static Order order() { return GetParam().order; }

  // Fewer rounds above 8 workers, where each round costs more.
  static uint32_t ScaleRounds(uint32_t rounds) {
    return workers() <= 8 ? rounds : std::max(rounds / 20, 2U);
  }

  static QueueSpec ApplyParams(QueueSpec spec) {
    spec.workers = workers();
    spec.order = order();
    return spec;
  }
};

// 1, 2, 4, 8 and 64 workers, newest first.
class AnyWorkers : public QueueParamsTest {};
// The same counts, in every order.
class AnyWorkersAndOrder : public QueueParamsTest {};
// 2, 4, 8 and 64 workers, in every order.
class MultipleWorkers : public QueueParamsTest {};
// 2, 4, 8 and 64 workers, by key and by comparator.
class MultipleWorkersWithPriorities : public QueueParamsTest {};
// One worker, in every order.
class SingleWorker : public QueueParamsTest {};

}  // namespace takeaway::test

#endif  // TESTS_C_API_FIXTURES_H_
