#include "tests/c_api/fixtures.h"

#include <array>

namespace takeaway::test {
namespace {

constexpr std::initializer_list<Order> kAllOrders = {
    Order::kNewest, Order::kOldest, Order::kKey, Order::kCompare};

auto MakeParams(std::initializer_list<uint32_t> worker_counts,
                std::initializer_list<Order> orders) {
  std::vector<QueueParams> params;
  for (const uint32_t workers : worker_counts) {
    for (const Order order : orders) {
      params.push_back({workers, order});
    }
  }
  return testing::ValuesIn(params);
}

}  // namespace

void PrintTo(const QueueParams& params, std::ostream* out) {
  constexpr std::array kNames = {"Newest", "Oldest", "Key", "Compare"};
  *out << kNames[static_cast<size_t>(params.order)] << params.workers;
}

INSTANTIATE_TEST_SUITE_P(, AnyWorkers,
                         MakeParams({1, 2, 4, 8, 64}, {Order::kNewest}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, AnyWorkersAndOrder,
                         MakeParams({1, 2, 4, 8, 64}, kAllOrders),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, MultipleWorkers,
                         MakeParams({2, 4, 8, 64}, kAllOrders),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, MultipleWorkersWithPriorities,
                         MakeParams({2, 4, 8, 64},
                                    {Order::kKey, Order::kCompare}),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, SingleWorker, MakeParams({1}, kAllOrders),
                         testing::PrintToStringParamName());

}  // namespace takeaway::test
