#include "core/base/text.h"

#include <algorithm>

#include "core/base/format.h"

namespace takeaway {
namespace {

// The length of the UTF-8 character that starts `text`, or 0 if none does.
size_t GetCharacterBytes(std::string_view text) {
  const auto byte = [&](size_t index) {
    return index < text.size() ? static_cast<unsigned char>(text[index]) : 0;
  };
  const int lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  // Overlong forms, surrogates and what lies past U+10FFFF.
  if ((lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xED && byte(1) > 0x9F) ||
      (lead == 0xF0 && byte(1) < 0x90) || (lead == 0xF4 && byte(1) > 0x8F)) {
    return 0;
  }
  const size_t bytes = 2 + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  for (size_t index = 1; index < bytes; ++index) {
    if ((byte(index) & 0xC0) != 0x80) return 0;
  }
  return bytes;
}

}  // namespace

std::string_view TruncateUtf8(std::string_view text, size_t max_bytes) {
  size_t bytes = max_bytes;
  while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) {
    --bytes;
  }
  return text.substr(0, bytes);
}

std::string EscapeJson(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const size_t bytes = GetCharacterBytes(text);
    const auto first = static_cast<unsigned char>(text[0]);
    if (bytes == 0) {
      escaped += "\\ufffd";
    } else if (first < 0x20 || first == '"' || first == '\\') {
      char buffer[8];
      escaped += FormatTo(buffer, "\\u{:04x}", first);
    } else {
      escaped += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return escaped;
}

}  // namespace takeaway
