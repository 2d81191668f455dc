// Tuning constants that test builds shrink. Each is defined beside its
// component. A test build sets TAKEAWAY_TUNING_PROFILE to a member of
// TestValues.
#ifndef TAKEAWAY_CORE_BASE_TUNING_H_
#define TAKEAWAY_CORE_BASE_TUNING_H_

#include <optional>
#include <type_traits>

namespace takeaway {

// An absent value means the production value.
template <typename T>
struct TestValues {
  // No delays and tiny capacities, which make the rare paths common.
  std::optional<T> stress;
  // For the model checker, whose clock advances 1 to 64 ns at each reading.
  std::optional<T> model;
};

template <typename T>
consteval T Tune(std::type_identity_t<T> production,
                 [[maybe_unused]] TestValues<T> test_values) {
#ifdef TAKEAWAY_TUNING_PROFILE
  return test_values.TAKEAWAY_TUNING_PROFILE.value_or(production);
#else
  return production;
#endif
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_TUNING_H_
