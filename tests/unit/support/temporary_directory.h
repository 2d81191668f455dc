// A new directory that is removed with its contents on destruction.
#ifndef TAKEAWAY_TESTS_UNIT_SUPPORT_TEMPORARY_DIRECTORY_H_
#define TAKEAWAY_TESTS_UNIT_SUPPORT_TEMPORARY_DIRECTORY_H_

#include <gtest/gtest.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace takeaway {

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "mkdtemp");
    }
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { std::filesystem::remove_all(path_); }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = testing::TempDir() + "takeaway-XXXXXX";
};

}  // namespace takeaway

#endif  // TAKEAWAY_TESTS_UNIT_SUPPORT_TEMPORARY_DIRECTORY_H_
