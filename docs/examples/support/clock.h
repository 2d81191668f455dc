#ifndef DOCS_EXAMPLES_SUPPORT_CLOCK_H_
#define DOCS_EXAMPLES_SUPPORT_CLOCK_H_

#include <time.h>

static inline double GetTimeMs() {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return ((double)now.tv_sec * 1e3) + ((double)now.tv_nsec / 1e6);
}

#endif  // DOCS_EXAMPLES_SUPPORT_CLOCK_H_
