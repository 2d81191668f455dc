// Fatal errors, and allocation functions for which a failure is fatal.
#ifndef DOCS_EXAMPLES_SUPPORT_FATAL_ERROR_H_
#define DOCS_EXAMPLES_SUPPORT_FATAL_ERROR_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Prints the message and ends the process with status 1, from any thread.
[[noreturn, gnu::format(printf, 1, 2)]] void ExitWithError(const char* format,
                                                           ...);

// Zeroed memory, never null.
void* Allocate(size_t count, size_t size);

// Returns the array, with capacity for at least count + 1 elements.
void* GrowIfFull(void* array, size_t count, size_t* capacity, size_t size);

#ifdef __cplusplus
}
#endif

#endif  // DOCS_EXAMPLES_SUPPORT_FATAL_ERROR_H_
