// Whole numbers in files and on command lines.
#ifndef DOCS_EXAMPLES_SUPPORT_NUMBER_H_
#define DOCS_EXAMPLES_SUPPORT_NUMBER_H_

#include <inttypes.h>

// Takes what the number is, its text, and the minimum and maximum.
#define NOT_A_NUMBER_IN_RANGE \
  "%s is \"%.40s\", not a whole number from %" PRIu32 " to %" PRIu32

// False, leaving *value alone, unless all of the text is a number in range.
bool ParseNumber(const char* text, uint32_t min, uint32_t max, uint32_t* value);

// The same for a command-line argument: exits if it is invalid.
uint32_t ParseArgument(const char* what, const char* text, uint32_t min,
                       uint32_t max);

#endif  // DOCS_EXAMPLES_SUPPORT_NUMBER_H_
