#include "core/base/allocation.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <new>

namespace takeaway {
namespace {

TEST(Allocation, TryMakeUniqueReturnsNullIfTheConstructorThrowsBadAlloc) {
  struct Object {
    explicit Object(bool fails) {
      if (fails) throw std::bad_alloc();
    }
  };
  EXPECT_NE(TryMakeUnique<Object>(false), nullptr);
  EXPECT_EQ(TryMakeUnique<Object>(true), nullptr);
}

TEST(Allocation, AlignedBufferIsAlignedAndWritableAtEverySize) {
  for (size_t bytes = 0; bytes <= 33; ++bytes) {
    const AlignedBuffer buffer(bytes);
    ASSERT_NE(buffer.data(), nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % 16, 0U);
    std::memset(buffer.data(), 0xFF, bytes);  // AddressSanitizer checks this.
  }
}

}  // namespace
}  // namespace takeaway
