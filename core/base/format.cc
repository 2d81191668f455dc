#include "core/base/format.h"

#include "fmt/format.h"

namespace takeaway {

std::string_view VFormatTo(std::span<char> buffer, fmt::string_view format,
                           fmt::format_args arguments) {
  char* const end =
      fmt::vformat_to_n(buffer.data(), buffer.size() - 1, format, arguments)
          .out;
  *end = '\0';
  return {buffer.data(), end};
}

void VPrint(std::FILE* file, fmt::string_view format,
            fmt::format_args arguments) {
  fmt::vprint(file, format, arguments);
}

}  // namespace takeaway
