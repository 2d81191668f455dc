// A fuzzer's bytes as a text file.
#ifndef TESTS_EXAMPLES_FUZZ_INPUT_H_
#define TESTS_EXAMPLES_FUZZ_INPUT_H_

#include <stdlib.h>
#include <string.h>

#include "support/fatal_error.h"
#include "support/text_reader.h"

static inline void Require(bool holds) {
  if (!holds) abort();
}

static inline TextReader* OpenBytes(const uint8_t* bytes, size_t size) {
  TextReader* reader = Allocate(1, sizeof *reader);
  reader->file = fmemopen((void*)bytes, size, "r");
  Require(reader->file != nullptr);
  return reader;
}

// Returns whether the text was accepted. That takes reading all of it, and a
// rejection names a line.
static inline bool CloseBytes(TextReader* reader) {
  const bool accepted = !reader->failed;
  Require(accepted ? feof(reader->file) != 0
                   : strncmp(reader->error, "line ", strlen("line ")) == 0);
  fclose(reader->file);
  free(reader);
  return accepted;
}

#endif  // TESTS_EXAMPLES_FUZZ_INPUT_H_
