#include "support/number.h"

#include <stdlib.h>

#include "support/fatal_error.h"

bool ParseNumber(const char* text, uint32_t min, uint32_t max,
                 uint32_t* value) {
  char* end = nullptr;
  const long long number = strtoll(text, &end, 10);  // Saturates out of range.
  if (end == text || *end != '\0' || number < min || number > max) {
    return false;
  }
  *value = (uint32_t)number;
  return true;
}

uint32_t ParseArgument(const char* what, const char* text, uint32_t min,
                       uint32_t max) {
  uint32_t value = 0;
  if (!ParseNumber(text, min, max, &value)) {
    ExitWithError(NOT_A_NUMBER_IN_RANGE, what, text, min, max);
  }
  return value;
}
