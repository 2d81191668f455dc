#include <gtest/gtest.h>

#include <vector>

#include "tests/stress/programs.h"
#include "tests/support/environment.h"
#include "tests/support/task.h"
#include "tests/support/threads.h"

namespace takeaway::test {
namespace {

TEST(RandomPrograms, AgreeWithTheModel) {
  const uint64_t first = GetEnvironmentNumber("TAKEAWAY_SEED", 0);
  const uint64_t count = GetEnvironmentNumber("TAKEAWAY_PROGRAM_COUNT", 600);
  for (uint64_t seed = first; seed < first + count; ++seed) {
    ResetWatchdog();
    std::vector<uint8_t> bytes(32 << seed % 6);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = Hash(seed << 16 | i);
    RunProgram(bytes);
    ASSERT_FALSE(HasFailure())
        << "TAKEAWAY_PROGRAM_COUNT=1 TAKEAWAY_SEED=" << seed;
  }
}

}  // namespace
}  // namespace takeaway::test
