// Test settings that come from environment variables.
#ifndef TESTS_SUPPORT_ENVIRONMENT_H_
#define TESTS_SUPPORT_ENVIRONMENT_H_

#include <cstdint>

namespace takeaway::test {

// The value of the environment variable `name`, or `default_value` if it is
// unset. Throws std::invalid_argument unless it is a decimal uint64_t.
uint64_t GetEnvironmentNumber(const char* name, uint64_t default_value);

// Whether TAKEAWAY_FULL_SIZE asks for the largest sizes, as the soak does.
bool IsFullSize();

}  // namespace takeaway::test

#endif  // TESTS_SUPPORT_ENVIRONMENT_H_
