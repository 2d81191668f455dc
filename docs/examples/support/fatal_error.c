#include "support/fatal_error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void ExitWithError(const char* format, ...) {
  fflush(stdout);
  fprintf(stderr, "%s: ", program_invocation_short_name);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  _Exit(EXIT_FAILURE);  // Workers may be running, so no exit handlers.
}

static void* CheckMemory(void* memory, size_t count, size_t size) {
  if (memory == nullptr)
    ExitWithError("no memory for %zu items of %zu bytes", count, size);
  return memory;
}

void* Allocate(size_t count, size_t size) {
  return CheckMemory(calloc(count > 0 ? count : 1, size), count, size);
}

void* GrowIfFull(void* array, size_t count, size_t* capacity, size_t size) {
  if (count < *capacity) return array;
  *capacity = (2 * count) + 64;
  return CheckMemory(reallocarray(array, *capacity, size), *capacity, size);
}
