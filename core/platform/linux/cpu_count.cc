#include "core/platform/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <string_view>
#include <vector>

#include "core/platform/file.h"

namespace takeaway {
namespace {

using Fields = std::vector<std::string>;
constexpr uint32_t kUnlimited = UINT32_MAX;

Fields Split(std::string_view text, char separator) {
  return text | std::views::split(separator) | std::ranges::to<Fields>();
}

// Returns 0 unless `text` starts with an unsigned number.
uint64_t ParseNumber(std::string_view text, int base = 10) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

bool HasCpuController(std::string_view controllers) {
  return std::ranges::contains(Split(controllers, ','), "cpu");
}

// An absent quota reads as "max" in cgroup v2 and as -1 in cgroup v1.
uint32_t ReadQuota(const std::string& directory, bool is_v2) {
  const Fields fields =
      is_v2 ? Split(ReadFile(directory + "/cpu.max"), ' ')
            : Fields{ReadFile(directory + "/cpu.cfs_quota_us"),
                     ReadFile(directory + "/cpu.cfs_period_us")};
  if (fields.size() != 2) return kUnlimited;
  const uint64_t quota = ParseNumber(fields[0]);
  const uint64_t period = ParseNumber(fields[1]);
  if (quota == 0 || period == 0) return kUnlimited;
  return static_cast<uint32_t>(
      std::min<uint64_t>((quota - 1) / period + 1, kUnlimited));
}

// Returns the process's cgroup in one hierarchy. Each line of `memberships` is
// ID:CONTROLLERS:PATH, and PATH may contain colons.
std::optional<std::string> FindCgroup(const Fields& memberships, bool is_v2) {
  for (const std::string& line : memberships) {
    const Fields fields = Split(line, ':');
    if (fields.size() >= 3 &&
        (is_v2 ? fields[1].empty() : HasCpuController(fields[1]))) {
      return line.substr(fields[0].size() + fields[1].size() + 2);
    }
  }
  return std::nullopt;
}

// The kernel writes white space and backslashes as a backslash and three octal
// digits.
std::string UnescapeMountPath(std::string path) {
  for (size_t index = path.find('\\'); index != std::string::npos;
       index = path.find('\\', index + 1)) {
    path.replace(index, 4, 1,
                 static_cast<char>(ParseNumber(path.substr(index + 1, 3), 8)));
  }
  return path;
}

// A mountinfo line has the mounted subtree and the mount point as its fourth
// and fifth fields, and the type and options as the first and third after "-".
uint32_t ReadMountQuota(const std::string& root, const std::string& mount,
                        const Fields& memberships) {
  const Fields fields = Split(mount, ' ');
  const auto dash = std::ranges::find(fields, "-");
  if (dash - fields.begin() < 5 || fields.end() - dash < 4) return kUnlimited;
  const bool is_v2 = dash[1] == "cgroup2";
  if (!is_v2 && !(dash[1] == "cgroup" && HasCpuController(dash[3]))) {
    return kUnlimited;
  }
  const std::optional<std::string> cgroup = FindCgroup(memberships, is_v2);
  if (!cgroup) return kUnlimited;

  std::string subtree = UnescapeMountPath(fields[3]);
  if (subtree.ends_with('/')) subtree.pop_back();
  if (!(*cgroup + "/").starts_with(subtree + "/")) return kUnlimited;
  std::string directory = root + UnescapeMountPath(fields[4]);
  uint32_t cpu_count = ReadQuota(directory, is_v2);
  for (const std::string& component :
       Split(cgroup->substr(subtree.size()), '/')) {
    if (component.empty()) continue;
    // A cgroup outside the cgroup namespace is not under this mount.
    if (component == "..") return kUnlimited;
    directory += "/" + component;
    cpu_count = std::min(cpu_count, ReadQuota(directory, is_v2));
  }
  return cpu_count;
}

}  // namespace

uint32_t CountAffinityCpus() {
  // The call fails if the mask is smaller than the kernel's, which has at most
  // 8,192 processors.
  cpu_set_t masks[8192 / CPU_SETSIZE];
  if (sched_getaffinity(0, sizeof(masks), masks) != 0) return 1;
  return static_cast<uint32_t>(std::max(1, CPU_COUNT_S(sizeof(masks), masks)));
}

std::optional<uint32_t> CountQuotaCpus(const std::string& root) {
  const Fields memberships = Split(ReadFile(root + "/proc/self/cgroup"), '\n');
  uint32_t cpus = kUnlimited;
  for (const std::string& mount :
       Split(ReadFile(root + "/proc/self/mountinfo"), '\n')) {
    cpus = std::min(cpus, ReadMountQuota(root, mount, memberships));
  }
  return cpus == kUnlimited ? std::nullopt : std::optional(cpus);
}

uint32_t CountUsableCpus() {
  return std::min(CountAffinityCpus(), CountQuotaCpus("").value_or(kUnlimited));
}

}  // namespace takeaway
