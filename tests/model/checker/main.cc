// Runs each model as a GoogleTest test.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "absl/flags/flag.h"
#include "absl/flags/parse.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "gtest/gtest.h"
#include "tests/model/checker/checker.h"

ABSL_FLAG(uint32_t, effort, 1,
          "Multiplies the sampled executions. From 10, exhaustive searches "
          "allow one more preemption.");
ABSL_FLAG(uint32_t, steps, 100, "How many of a failure's last steps to print.");

namespace takeaway::model {
namespace {

// The first line, which names the failure, and the last steps.
std::string TruncateHistory(const std::string& failure) {
  std::vector<std::string> lines = absl::StrSplit(failure, '\n');
  const size_t step_count =
      std::min<size_t>(lines.size() - 1, absl::GetFlag(FLAGS_steps));
  lines.erase(lines.begin() + 1, lines.end() - step_count);
  return absl::StrJoin(lines, "\n");
}

class ModelTest : public testing::Test {
 public:
  ModelTest(void (*model)(), Search search) : model_(model), search_(search) {}

  void TestBody() override {
    const uint32_t effort = absl::GetFlag(FLAGS_effort);
    ASSERT_GT(effort, 0) << "--effort must be at least 1";
    const Outcome outcome =
        ExploreModel(model_, {search_.execution_count * effort,
                              search_.max_preemption_count + (effort >= 10)});
    std::cout << outcome.execution_count << " executions\n";
    if (!outcome.failure.empty()) FAIL() << TruncateHistory(outcome.failure);
  }

 private:
  void (*const model_)();
  const Search search_;
};

ModelTest* CreateTest(void (*model)(), Search search) {
  return new ModelTest(model, search);
}

}  // namespace

bool RegisterModel(const char* suite, const char* name, void (*model)(),
                   Search search, CallSite site) noexcept {
  return testing::RegisterTest(suite, name, nullptr, nullptr, site.file_name(),
                               static_cast<int>(site.line()), [=] {
                                 return CreateTest(model, search);
                               }) != nullptr;
}

}  // namespace takeaway::model

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  absl::ParseCommandLine(argc, argv);
  return RUN_ALL_TESTS();
}
