#include "tests/support/process.h"

#include <gtest/gtest.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

namespace takeaway::test {
namespace {

using Directory = std::filesystem::directory_iterator;

// The fields of a status file under /proc; none if its thread has gone.
std::map<std::string, std::string> ReadStatus(
    const std::filesystem::path& directory) {
  std::map<std::string, std::string> fields;
  std::ifstream file(directory / "status");
  for (std::string name; std::getline(file, name, ':');) {
    std::getline(file >> std::ws, fields[name]);
  }
  return fields;
}

// How often the other threads have gone to sleep; nothing if one is awake.
std::optional<int64_t> CountSleepsOfOtherThreads() {
  int64_t sleeps = 0;
  for (const auto& thread : Directory("/proc/self/task")) {
    if (thread.path().filename() == std::to_string(gettid())) continue;
    auto status = ReadStatus(thread);
    if (!status.contains("voluntary_ctxt_switches")) return std::nullopt;
    if (!status["State"].starts_with("S")) return std::nullopt;
    sleeps += std::stoll(status["voluntary_ctxt_switches"]);
  }
  return sleeps;
}

}  // namespace

int64_t CountThreads() {
  return std::distance(Directory("/proc/self/task"), Directory());
}

int64_t CountDescriptors() {
  return std::distance(Directory("/proc/self/fd"), Directory());
}

int64_t GetResidentBytes() {
  return std::stoll(ReadStatus("/proc/self")["VmRSS"]) * 1024;
}

std::string GetThreadName() {
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  return name.data();
}

int GetThreadNice() { return getpriority(PRIO_PROCESS, gettid()); }

std::span<const std::byte> GetThreadStack() {
  pthread_attr_t attributes;
  void* lowest_address = nullptr;
  size_t size = 0;
  EXPECT_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
  EXPECT_EQ(pthread_attr_getstack(&attributes, &lowest_address, &size), 0);
  pthread_attr_destroy(&attributes);
  return {static_cast<const std::byte*>(lowest_address), size};
}

bool IsReadable(int descriptor, int timeout_ms) {
  pollfd entry = {.fd = descriptor, .events = POLLIN};
  return poll(&entry, 1, timeout_ms) == 1 && entry.revents == POLLIN;
}

void WaitUntilOtherThreadsSleep(uint64_t window,
                                std::source_location location) {
  WaitUntil(
      [&] {
        const std::optional<int64_t> before = CountSleepsOfOtherThreads();
        if (!before) return false;
        Sleep(window);
        return before == CountSleepsOfOtherThreads();
      },
      "every other thread to sleep", location);
}

void RunInForkedChild(const std::function<void()>& body,
                      std::source_location location) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    AttachChildToWatchdog();
    body();
    // LeakSanitizer's exit handler would report what the parent's other threads
    // own.
    std::fflush(nullptr);
    std::_Exit(testing::Test::HasFailure() ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  const WaitScope scope("the forked child to exit", location);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << "the child's wait status";
}

}  // namespace takeaway::test
