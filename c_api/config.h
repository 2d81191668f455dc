// Validates a caller's configuration, and translates it for the core.
#ifndef TAKEAWAY_C_API_CONFIG_H_
#define TAKEAWAY_C_API_CONFIG_H_

#include <expected>

#include "core/executor/executor.h"
#include "core/scheduler/config.h"
#include "takeaway.h"

namespace takeaway {

// The error is kInvalid, with the last error set, or kNoMemory.
std::expected<SchedulerConfig, Status> TranslateConfig(
    const tq_config_t* source);
std::expected<ExecutorConfig, Status> TranslateConfig(
    const tq_executor_config_t* source);

}  // namespace takeaway

#endif  // TAKEAWAY_C_API_CONFIG_H_
