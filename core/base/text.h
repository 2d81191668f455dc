// Users' text, which is treated as UTF-8 but need not be valid.
#ifndef TAKEAWAY_CORE_BASE_TEXT_H_
#define TAKEAWAY_CORE_BASE_TEXT_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace takeaway {

// Returns at most `max_bytes`, ending between two characters.
std::string_view TruncateUtf8(std::string_view text, size_t max_bytes);

// Returns the contents of a JSON string. Each invalid byte becomes U+FFFD.
std::string EscapeJson(std::string_view text);

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_TEXT_H_
