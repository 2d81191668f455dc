// Formatting with libfmt. Its header-only formatter takes ten seconds to
// compile, so every message goes through these functions, and only format.cc
// instantiates it.
#ifndef TAKEAWAY_CORE_BASE_FORMAT_H_
#define TAKEAWAY_CORE_BASE_FORMAT_H_

#include <cstdio>
#include <span>
#include <string_view>

#include "fmt/core.h"

namespace takeaway {

std::string_view VFormatTo(std::span<char> buffer, fmt::string_view format,
                           fmt::format_args arguments);
void VPrint(std::FILE* file, fmt::string_view format,
            fmt::format_args arguments);

// Writes a null-terminated string, truncated to fit `buffer`, and returns it.
template <typename... Args>
std::string_view FormatTo(std::span<char> buffer,
                          fmt::format_string<const Args&...> format,
                          const Args&... arguments) {
  return VFormatTo(buffer, format, fmt::make_format_args(arguments...));
}

// May throw std::system_error or std::bad_alloc.
template <typename... Args>
void Print(std::FILE* file, fmt::format_string<const Args&...> format,
           const Args&... arguments) {
  VPrint(file, format, fmt::make_format_args(arguments...));
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_FORMAT_H_
