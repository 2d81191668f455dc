#include "core/platform/cpu_count.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>

#include "core/platform/file.h"
#include "tests/support/threads.h"
#include "tests/unit/support/temporary_directory.h"

namespace takeaway {
namespace {

TEST(CpuCount, IsOneWhenTheAffinityMaskHasOneCpu) {
  test::RunInParallel(1, [](uint32_t /*index*/) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    ASSERT_EQ(sched_setaffinity(0, sizeof(mask), &mask), 0);
    EXPECT_EQ(CountAffinityCpus(), 1U);
    EXPECT_EQ(CountUsableCpus(), 1U);
  });
}

// A fake /proc and cgroup file system. The parameter is the cgroup version.
class CpuQuota : public testing::TestWithParam<int> {
 protected:
  static constexpr int kNoQuota = 0;

  // Version 1 is mounted beside other hierarchies, as on a hybrid system.
  void SetCgroup(const std::string& cgroup, const std::string& subtree = "/",
                 const std::string& mount_point = "/cg") {
    const std::string mount =
        "30 24 0:26 " + subtree + " " + mount_point + " rw ";
    const bool is_v2 = GetParam() == 2;
    WriteText("/proc/self/cgroup",
              is_v2 ? "0::" + cgroup + "\n"
                    : "5:cpuset:/other\n4:cpu,cpuacct:" + cgroup + "\n0::/\n");
    WriteText(
        "/proc/self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" +
            (is_v2 ? mount + "shared:4 master:1 - cgroup2 cgroup2 rw\n"
                   : "28 24 0:24 / /unified rw - cgroup2 cgroup2 rw\n"
                     "29 24 0:25 / /cpuset rw - cgroup cgroup rw,cpuset\n" +
                         mount + "- cgroup cgroup rw,cpu,cpuacct\n"));
  }

  void SetQuota(const std::string& directory, int cpu_percent) {
    const std::string quota = std::to_string(cpu_percent * 500);
    const bool has_quota = cpu_percent != kNoQuota;
    if (GetParam() == 2) {
      WriteText(directory + "/cpu.max",
                (has_quota ? quota : "max") + " 50000\n");
    } else {
      WriteText(directory + "/cpu.cfs_quota_us",
                (has_quota ? quota : "-1") + "\n");
      WriteText(directory + "/cpu.cfs_period_us", "50000\n");
    }
  }

  std::optional<uint32_t> CountCpus() const {
    return CountQuotaCpus(root_.path());
  }

 private:
  void WriteText(const std::string& path, const std::string& text) {
    const std::filesystem::path full_path = root_.path() + path;
    std::filesystem::create_directories(full_path.parent_path());
    ASSERT_TRUE(WriteFile(full_path.c_str(), [&](std::FILE* file) {
      std::fputs(text.c_str(), file);
    }));
  }

  TemporaryDirectory root_;
};

INSTANTIATE_TEST_SUITE_P(Version, CpuQuota, testing::Values(1, 2),
                         testing::PrintToStringParamName());

TEST_P(CpuQuota, IsRoundedUp) {
  SetCgroup("/app");
  for (const auto& [cpu_percent, expected_count] :
       {std::pair{50, 1U}, {100, 1U}, {150, 2U}, {200, 2U}, {6402, 65U}}) {
    SetQuota("/cg/app", cpu_percent);
    EXPECT_EQ(CountCpus(), expected_count) << "cpu_percent " << cpu_percent;
  }
}

TEST_P(CpuQuota, IsAbsentWithoutFilesOrALimit) {
  EXPECT_EQ(CountCpus(), std::nullopt);
  SetCgroup("/app");
  EXPECT_EQ(CountCpus(), std::nullopt);
  SetQuota("/cg/app", kNoQuota);
  SetQuota("/cg/other", 100);
  SetQuota("/cpuset/app", 100);
  EXPECT_EQ(CountCpus(), std::nullopt);
}

TEST_P(CpuQuota, IsTheMinimumOfNestedCgroups) {
  SetCgroup("/a/b:with colon/c");
  SetQuota("/cg/a", 300);
  SetQuota("/cg/a/b:with colon", kNoQuota);
  SetQuota("/cg/a/b:with colon/c", 800);
  EXPECT_EQ(CountCpus(), 3U);
  SetQuota("/cg/a/b:with colon/c", 150);
  EXPECT_EQ(CountCpus(), 2U);
}

TEST_P(CpuQuota, IsFoundInContainersWithOrWithoutANamespace) {
  SetQuota("/cg", 400);
  SetQuota("/cg/inner", 150);
  SetCgroup("/");
  EXPECT_EQ(CountCpus(), 4U);
  SetCgroup("/docker/1f", "/docker/1f");
  EXPECT_EQ(CountCpus(), 4U);
  SetCgroup("/docker/1f/inner", "/docker/1f");
  EXPECT_EQ(CountCpus(), 2U);
}

TEST_P(CpuQuota, IgnoresAMountThatDoesNotContainTheCgroup) {
  SetQuota("/cg", 100);
  SetCgroup("/docker/1f2", "/docker/1f");
  EXPECT_EQ(CountCpus(), std::nullopt);
  SetCgroup("/../sibling");
  EXPECT_EQ(CountCpus(), std::nullopt);
}

TEST_P(CpuQuota, ReadsEscapedMountPaths) {
  SetCgroup("/a\\x2db", "/a\\134x2db", "/my\\040groups");
  SetQuota("/my groups", 250);
  EXPECT_EQ(CountCpus(), 3U);
}

}  // namespace
}  // namespace takeaway
