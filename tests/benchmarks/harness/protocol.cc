#include "tests/benchmarks/harness/protocol.h"

#include <algorithm>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "support/fatal_error.h"

namespace bench {

Request::Request(const std::string& line) {
  const std::vector<std::string> words =
      absl::StrSplit(line, ' ', absl::SkipEmpty());
  if (words.size() < 2)
    ExitWithError("no workload and variant in '%s'", line.c_str());
  workload_ = words[0];
  variant_ = words[1];
  for (size_t i = 2; i < words.size(); ++i) {
    const std::pair<std::string, std::string> value =
        absl::StrSplit(words[i], absl::MaxSplits('=', 1));
    values_.insert(value);
  }
}

std::optional<std::string> Request::GetText(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return std::nullopt;
  return found->second;
}

uint32_t Request::GetNumber(const std::string& name) const {
  uint32_t number = 0;
  if (!absl::SimpleAtoi(GetText(name).value_or(""), &number)) {
    ExitWithError("the request needs a number for %s", name.c_str());
  }
  return number;
}

void Serve(std::initializer_list<Route> routes) {
  for (std::string line; std::getline(std::cin, line);) {
    const Request request(line);
    const Route* route = std::ranges::find_if(routes, [&](const Route& known) {
      return known.workload == request.workload() &&
             (known.variant.empty() || known.variant == request.variant());
    });
    if (route == routes.end())
      ExitWithError("unknown request: %s", line.c_str());
    std::cout << absl::StrJoin(route->handler(request), " ",
                               absl::PairFormatter(absl::StreamFormatter(), "=",
                                                   absl::AlphaNumFormatter()))
              << '\n'
              << std::flush;
  }
}

}  // namespace bench
