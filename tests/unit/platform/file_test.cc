#include "core/platform/file.h"

#include <fcntl.h>
#include <gtest/gtest.h>

#include <cerrno>
#include <new>
#include <string>
#include <system_error>

#include "core/base/format.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/temporary_directory.h"

namespace takeaway {
namespace {

// Returns the errno value that WriteFile reports, or 0.
int GetWriteError(const std::string& path,
                  absl::FunctionRef<void(std::FILE*)> print) {
  const auto result = WriteFile(path.c_str(), print);
  return result ? 0 : result.error().code;
}

TEST(File, WriteFileReplacesTheContentsThatReadFileReturns) {
  const TemporaryDirectory directory;
  const std::string path = directory.path() + "/file";
  for (const size_t bytes : {5000, 1024, 1, 0}) {
    const std::string contents = Random(bytes).NextBytes(bytes);
    ASSERT_EQ(GetWriteError(
                  path, [&](std::FILE* file) { Print(file, "{}", contents); }),
              0);
    EXPECT_EQ(ReadFile(path), contents);
  }
}

TEST(File, WriteFileSetsCloseOnExec) {
  const TemporaryDirectory directory;
  int flags = 0;
  ASSERT_EQ(GetWriteError(
                directory.path() + "/file",
                [&](std::FILE* file) { flags = fcntl(fileno(file), F_GETFD); }),
            0);
  EXPECT_EQ(flags, FD_CLOEXEC);
}

TEST(File, ReadFileReturnsNothingForAMissingFileOrADirectory) {
  const TemporaryDirectory directory;
  EXPECT_EQ(ReadFile(directory.path() + "/missing"), "");
  EXPECT_EQ(ReadFile(directory.path()), "");
}

TEST(File, WriteFileReportsTheErrorCode) {
  const TemporaryDirectory directory;
  const std::string path = directory.path() + "/file";
  EXPECT_EQ(
      GetWriteError(directory.path() + "/missing/file", [](std::FILE*) {}),
      ENOENT);
  EXPECT_EQ(GetWriteError(path, [](std::FILE*) { throw std::bad_alloc(); }),
            ENOMEM);
  EXPECT_EQ(GetWriteError(path,
                          [](std::FILE*) {
                            throw std::system_error(ENOSPC,
                                                    std::generic_category());
                          }),
            ENOSPC);
}

}  // namespace
}  // namespace takeaway
