// Whole-file reading and writing, with descriptors that exec closes.
#ifndef TAKEAWAY_CORE_PLATFORM_FILE_H_
#define TAKEAWAY_CORE_PLATFORM_FILE_H_

#include <cstdio>
#include <expected>
#include <string>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"

namespace takeaway {

// Empty if the file cannot be read. May throw std::bad_alloc.
std::string ReadFile(const std::string& path);

// Replaces the file with what `print` writes. `print` may throw
// std::system_error or std::bad_alloc, as libfmt does.
std::expected<void, SystemError> WriteFile(
    const char* path, absl::FunctionRef<void(std::FILE*)> print);

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_PLATFORM_FILE_H_
