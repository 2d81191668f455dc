#include "core/platform/file.h"

#include <cerrno>
#include <new>
#include <system_error>

#include "absl/cleanup/cleanup.h"

namespace takeaway {

std::string ReadFile(const std::string& path) {
  std::string text;
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return text;
  const absl::Cleanup close = [file] { std::fclose(file); };
  char block[1024];
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    text.append(block, std::fread(block, 1, sizeof(block), file));
  }
  return text;
}

std::expected<void, SystemError> WriteFile(
    const char* path, absl::FunctionRef<void(std::FILE*)> print) {
  std::FILE* file = std::fopen(path, "we");
  if (file == nullptr) {
    return std::unexpected(SystemError{errno, "open the file"});
  }
  int error = 0;
  try {
    print(file);
  } catch (const std::system_error& failure) {
    error = failure.code().value();
  } catch (const std::bad_alloc&) {
    error = ENOMEM;
  }
  if (std::fclose(file) != 0 && error == 0) error = errno;
  if (error != 0) return std::unexpected(SystemError{error, "write the file"});
  return {};
}

}  // namespace takeaway
