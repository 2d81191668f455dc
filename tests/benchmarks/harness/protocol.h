// The line protocol between the driver and a benchmark program.
#ifndef TESTS_BENCHMARKS_HARNESS_PROTOCOL_H_
#define TESTS_BENCHMARKS_HARNESS_PROTOCOL_H_

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

// WORKLOAD VARIANT name=value ...
class Request {
 public:
  explicit Request(const std::string& line);

  const std::string& workload() const { return workload_; }
  const std::string& variant() const { return variant_; }
  std::optional<std::string> GetText(const std::string& name) const;
  // Exits if the value is missing or malformed.
  uint32_t GetNumber(const std::string& name) const;
  bool GetFlag(const std::string& name) const { return GetText(name) == "1"; }

 private:
  std::string workload_;
  std::string variant_;
  std::map<std::string, std::string> values_;
};

// name=value ... The driver requires any expected_NAME to equal NAME.
using Reply = std::vector<std::pair<std::string_view, uint64_t>>;

struct Route {
  std::string_view workload;
  std::string_view variant;  // empty: any
  Reply (*handler)(const Request&);
};

// Handles requests until the input ends.
void Serve(std::initializer_list<Route> routes);

}  // namespace bench

#endif  // TESTS_BENCHMARKS_HARNESS_PROTOCOL_H_
