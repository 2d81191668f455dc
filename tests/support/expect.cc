#include "tests/support/expect.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

namespace takeaway::test {
namespace {

// An invalid task_size that no test uses, and its text in a message.
constexpr size_t kSentinelTaskSize = 918'273'645;
constexpr std::string_view kSentinelText = "918273645";

}  // namespace

tq_status_t CheckStatus(tq_status_t status,
                        std::initializer_list<tq_status_t> allowed,
                        const char* call, const char* file, int line) {
  if (std::ranges::find(allowed, status) != allowed.end()) return status;
  testing::Message message;
  message << call << " returned " << status << " (" << tq_status_string(status)
          << "); expected one of:";
  for (const tq_status_t other : allowed) {
    message << " " << other << " (" << tq_status_string(other) << ")";
  }
  ADD_FAILURE_AT(file, line) << message;
  return status;
}

void ExpectMentions(std::string_view message, std::string_view substring,
                    std::source_location location) {
  if (message.contains(substring)) return;
  ADD_FAILURE_AT(location.file_name(), location.line())
      << '"' << message << "\" does not contain \"" << substring << '"';
}

void SetSentinelError() {
  const tq_config_t config = {.struct_size = sizeof config,
                              .task_size = kSentinelTaskSize};
  tq_queue_t* queue = nullptr;
  EXPECT_STATUS(tq_queue_create(&config, &queue, nullptr), TQ_INVALID);
  ExpectMentions(tq_get_last_error(), kSentinelText);
}

void CheckError(tq_status_t status, tq_status_t expected,
                std::initializer_list<std::string_view> substrings,
                const char* call, std::source_location location) {
  const std::string message = tq_get_last_error();
  CheckStatus(status, {expected}, call, location.file_name(), location.line());
  if (status != expected) return;
  if (message.empty() || message.contains(kSentinelText)) {
    ADD_FAILURE_AT(location.file_name(), location.line())
        << call << " left no message for tq_get_last_error";
    return;
  }
  for (const std::string_view substring : substrings) {
    ExpectMentions(message, substring, location);
  }
}

}  // namespace takeaway::test
