// Expectations on statuses, which print their names and compile quickly.
#ifndef TESTS_SUPPORT_EXPECT_H_
#define TESTS_SUPPORT_EXPECT_H_

#include <initializer_list>
#include <source_location>
#include <string_view>

#include "takeaway.h"
#include "tests/support/watchdog.h"

namespace takeaway::test {

// Fails the test unless `status` is among `allowed`. Returns `status`.
tq_status_t CheckStatus(tq_status_t status,
                        std::initializer_list<tq_status_t> allowed,
                        const char* call, const char* file, int line);

// Fails the test unless `message` contains `substring`.
void ExpectMentions(
    std::string_view message, std::string_view substring,
    std::source_location location = std::source_location::current());

// Makes a call that fails with a recognisable message, so that CheckError can
// detect a later call that leaves tq_get_last_error unchanged.
void SetSentinelError();

// Fails the test unless `status` is `expected`, and tq_get_last_error has
// replaced the sentinel with a message that contains each of `substrings`.
void CheckError(
    tq_status_t status, tq_status_t expected,
    std::initializer_list<std::string_view> substrings, const char* call,
    std::source_location location = std::source_location::current());

}  // namespace takeaway::test

// The watchdog lists `call` while it is in progress. Each macro passes its own
// `text`, so that macros in `call` are printed unexpanded.
#define CHECK_STATUS(call, text, ...)                                        \
  ::takeaway::test::CheckStatus((::takeaway::test::WaitScope(text), (call)), \
                                {__VA_ARGS__}, text, __FILE__, __LINE__)
#define EXPECT_STATUS(call, ...) CHECK_STATUS(call, #call, __VA_ARGS__)
#define EXPECT_OK(call) CHECK_STATUS(call, #call, TQ_OK)

// The variable arguments are substrings that tq_get_last_error must contain.
#define CHECK_ERROR(call, text, expected, ...)                              \
  ::takeaway::test::CheckError((::takeaway::test::SetSentinelError(),       \
                                ::takeaway::test::WaitScope(text), (call)), \
                               expected, {__VA_ARGS__}, text)
#define EXPECT_INVALID(call, ...) \
  CHECK_ERROR(call, #call, TQ_INVALID, __VA_ARGS__)
#define EXPECT_FAILED(call, ...) \
  CHECK_ERROR(call, #call, TQ_FAILED, __VA_ARGS__)

#endif  // TESTS_SUPPORT_EXPECT_H_
