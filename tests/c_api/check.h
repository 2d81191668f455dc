/* The one assertion of the tests that are written in C. */
#ifndef TESTS_C_API_CHECK_H_
#define TESTS_C_API_CHECK_H_

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) Check(condition, #condition, __FILE__, __LINE__)

static inline void Check(int holds, const char* condition, const char* file,
                         int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  abort();
}

#endif /* TESTS_C_API_CHECK_H_ */
