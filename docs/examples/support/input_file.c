#include "support/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/fatal_error.h"

static const char* FindDecompressor(const char* path) {
  const char* suffix = strrchr(path, '.');
  if (suffix == nullptr) return nullptr;
  if (strcmp(suffix, ".xz") == 0) return "xz";
  if (strcmp(suffix, ".gz") == 0) return "gzip";
  if (strcmp(suffix, ".bz2") == 0) return "bzip2";
  return nullptr;
}

// Swaps the packed descriptor for one that gives its text. The file's name
// reaches neither a shell nor the program's arguments.
static int StartDecompressor(InputFile* input, int packed) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) ExitWithError("pipe: %s", strerror(errno));
  posix_spawn_file_actions_t actions;
  char* arguments[] = {(char*)input->decompressor, "-dc", nullptr};
  int error = posix_spawn_file_actions_init(&actions);
  if (!error) error = posix_spawn_file_actions_adddup2(&actions, packed, 0);
  if (!error) error = posix_spawn_file_actions_adddup2(&actions, ends[1], 1);
  if (!error) {
    error = posix_spawnp(&input->decompressor_pid, input->decompressor,
                         &actions, nullptr, arguments, environ);
  }
  if (error) {
    ExitWithError("%s: cannot run %s to unpack it: %s", input->path,
                  input->decompressor, strerror(error));
  }
  posix_spawn_file_actions_destroy(&actions);
  close(packed);
  close(ends[1]);
  return ends[0];
}

InputFile* OpenInput(const char* path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) ExitWithError("%s: %s", path, strerror(errno));
  InputFile* input = Allocate(1, sizeof *input);
  input->path = path;
  input->decompressor = FindDecompressor(path);
  if (input->decompressor != nullptr)
    descriptor = StartDecompressor(input, descriptor);
  input->text.file = fdopen(descriptor, "r");
  if (input->text.file == nullptr)
    ExitWithError("%s: %s", path, strerror(errno));
  return input;
}

void CloseInput(InputFile* input) {
  // A reader that stopped early breaks the pipe, which is not a file error.
  const bool read_all = feof(input->text.file) != 0;
  fclose(input->text.file);
  int status = 0;
  if (input->decompressor != nullptr)
    waitpid(input->decompressor_pid, &status, 0);
  if (read_all && status != 0) {
    ExitWithError("%s: %s could not unpack it", input->path,
                  input->decompressor);
  }
  if (input->text.failed)
    ExitWithError("%s: %s", input->path, input->text.error);
  free(input);
}
