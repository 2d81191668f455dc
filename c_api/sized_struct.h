// Structs that start with struct_size, from callers built against any version.
#ifndef TAKEAWAY_C_API_SIZED_STRUCT_H_
#define TAKEAWAY_C_API_SIZED_STRUCT_H_

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "c_api/errors.h"

namespace takeaway {

// The caller's struct may be shorter than this version's, so only its first
// field can be read as typed.
inline size_t ReadStructSize(const void* caller_struct) {
  size_t size = 0;
  std::memcpy(&size, caller_struct, sizeof(size));
  return size;
}

inline bool IsPlausibleStructSize(size_t size) {
  return size >= sizeof(size_t) && size <= TQ_MAX_STRUCT_SIZE;
}

inline Status RejectStructSize(size_t size, size_t expected_size) {
  return RejectCall("struct_size is {}; set it to the struct's size, {}", size,
                    expected_size);
}

// `name` is the parameter's. Returns kOk or kInvalid.
template <typename Struct>
[[gnu::noinline]] Status ReadSizedStruct(const char* name, const Struct* source,
                                         Struct& copy) {
  if (source == nullptr) return RejectCall("{} is null", name);
  const size_t size = ReadStructSize(source);
  const auto* bytes = reinterpret_cast<const char*>(source);
  // A size that is not a multiple of the alignment would truncate a pointer
  // field.
  if (!IsPlausibleStructSize(size) ||
      (size < sizeof(copy) && size % alignof(Struct) != 0)) {
    return RejectStructSize(size, sizeof(copy));
  }
  for (size_t offset = sizeof(copy); offset < size; ++offset) {
    if (bytes[offset] != 0) {
      return RejectCall(
          "struct_size is {} and byte {} is not zero; this version of the "
          "library knows {} bytes",
          size, offset, sizeof(copy));
    }
  }
  copy = {};
  std::memcpy(&copy, bytes, std::min(size, sizeof(copy)));
  return Status::kOk;
}

template <typename Struct>
Status WriteSizedStruct(const char* name, Struct source, Struct* destination) {
  if (destination == nullptr) return RejectCall("{} is null", name);
  const size_t size = source.struct_size = ReadStructSize(destination);
  if (!IsPlausibleStructSize(size))
    return RejectStructSize(size, sizeof(source));
  std::memset(destination, 0, size);
  std::memcpy(destination, &source, std::min(size, sizeof(source)));
  return Status::kOk;
}

}  // namespace takeaway

#endif  // TAKEAWAY_C_API_SIZED_STRUCT_H_
