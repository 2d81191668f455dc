// Uses its own Abseil and libfmt before and after the library has used its.
#include <fmt/format.h>
#include <takeaway.h>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "grid.h"

namespace {

absl::Status CreateQueueOfEmptyTasks() {
  const tq_config_t config = {.struct_size = sizeof config};
  tq_queue_t* queue = nullptr;
  tq_error_t error;
  if (tq_queue_create(&config, &queue, &error) == TQ_OK)
    return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("rejected: {}", error.message));
}

}  // namespace

int main() {
  const absl::Status status = CreateQueueOfEmptyTasks();
  const bool solved = SolveGrid() != 0;
  fmt::print("Abseil {}: {}\n", ABSL_LTS_RELEASE_VERSION, status.ToString());
  return solved && absl::StrContains(status.message(), "task_size") ? 0 : 1;
}
