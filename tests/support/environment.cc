#include "tests/support/environment.h"

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string>

namespace takeaway::test {

uint64_t GetEnvironmentNumber(const char* name, uint64_t default_value) {
  const char* text = std::getenv(name);
  if (text == nullptr) return default_value;
  const char* end = text + std::strlen(text);
  uint64_t value = 0;
  if (std::from_chars(text, end, value) != std::from_chars_result{end, {}}) {
    throw std::invalid_argument(std::string(name) + " is \"" + text +
                                "\"; expected an unsigned decimal integer");
  }
  return value;
}

bool IsFullSize() { return GetEnvironmentNumber("TAKEAWAY_FULL_SIZE", 0) != 0; }

}  // namespace takeaway::test
