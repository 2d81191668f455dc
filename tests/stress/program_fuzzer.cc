#include <gtest/gtest.h>

#include <cstddef>
#include <cstdlib>

#include "tests/stress/programs.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  takeaway::test::RunProgram({data, size});
  if (testing::Test::HasFailure()) std::abort();
  return 0;
}
