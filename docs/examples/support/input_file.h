// Opens the file that a user named.
#ifndef DOCS_EXAMPLES_SUPPORT_INPUT_FILE_H_
#define DOCS_EXAMPLES_SUPPORT_INPUT_FILE_H_

#include <sys/types.h>

#include "support/text_reader.h"

typedef struct InputFile {
  const char* path;
  const char* decompressor;  // The program that feeds `text`, or null.
  pid_t decompressor_pid;
  TextReader text;
} InputFile;

// A name ending in .xz, .gz or .bz2 is read through that format's program.
InputFile* OpenInput(const char* path);

// Exits, naming the file, if its reader met an error or it did not unpack.
void CloseInput(InputFile* input);

#endif  // DOCS_EXAMPLES_SUPPORT_INPUT_FILE_H_
