// What programs built against 1.0 have compiled in. Lines may be added here,
// and a struct's size may grow; nothing else may change.
#include <takeaway.h>

#include <cstddef>
#include <cstdint>

static_assert(sizeof(void*) == 8, "the layouts below are for 64-bit targets");

#define FIELD(type, field, offset, size)            \
  static_assert(offsetof(type, field) == (offset)); \
  static_assert(sizeof(decltype(type::field)) == (size))

FIELD(tq_error_t, message, 0, 256);
static_assert(sizeof(tq_error_t) == 256);

FIELD(tq_config_t, struct_size, 0, 8);
FIELD(tq_config_t, task_size, 8, 8);
FIELD(tq_config_t, capacity, 16, 8);
FIELD(tq_config_t, workers, 24, 4);
FIELD(tq_config_t, batch_size, 28, 4);
FIELD(tq_config_t, flags, 32, 4);
FIELD(tq_config_t, key_type, 36, 4);
FIELD(tq_config_t, key_offset, 40, 4);
FIELD(tq_config_t, group_offset, 44, 4);
FIELD(tq_config_t, compare, 48, 8);
FIELD(tq_config_t, execute, 56, 8);
FIELD(tq_config_t, execute_batch, 64, 8);
FIELD(tq_config_t, drop, 72, 8);
FIELD(tq_config_t, wake, 80, 8);
FIELD(tq_config_t, user, 88, 8);
FIELD(tq_config_t, name, 96, 8);
FIELD(tq_config_t, stack_size, 104, 8);
FIELD(tq_config_t, on_start, 112, 8);
FIELD(tq_config_t, on_stop, 120, 8);
static_assert(sizeof(tq_config_t) == 128);

FIELD(tq_stats_t, struct_size, 0, 8);
FIELD(tq_stats_t, queued, 8, 8);
FIELD(tq_stats_t, run, 16, 8);
FIELD(tq_stats_t, dropped, 24, 8);
FIELD(tq_stats_t, refreshes, 32, 8);
FIELD(tq_stats_t, steals, 40, 8);
FIELD(tq_stats_t, rescues, 48, 8);
FIELD(tq_stats_t, sleeps, 56, 8);
FIELD(tq_stats_t, idle_ns, 64, 8);
FIELD(tq_stats_t, peeks, 72, 8);
static_assert(sizeof(tq_stats_t) == 80);

FIELD(tq_executor_config_t, struct_size, 0, 8);
FIELD(tq_executor_config_t, capacity, 8, 8);
FIELD(tq_executor_config_t, threads, 16, 4);
FIELD(tq_executor_config_t, flags, 20, 4);
FIELD(tq_executor_config_t, nice, 24, 4);
FIELD(tq_executor_config_t, reserved, 28, 4);
FIELD(tq_executor_config_t, user, 32, 8);
FIELD(tq_executor_config_t, name, 40, 8);
FIELD(tq_executor_config_t, stack_size, 48, 8);
FIELD(tq_executor_config_t, on_start, 56, 8);
FIELD(tq_executor_config_t, on_stop, 64, 8);
FIELD(tq_executor_config_t, max_threads, 72, 8);
static_assert(sizeof(tq_executor_config_t) == 80);

FIELD(tq_job_spec_t, struct_size, 0, 8);
FIELD(tq_job_spec_t, run, 8, 8);
FIELD(tq_job_spec_t, done, 16, 8);
FIELD(tq_job_spec_t, user, 24, 8);
FIELD(tq_job_spec_t, completions, 32, 8);
FIELD(tq_job_spec_t, priority, 40, 8);
static_assert(sizeof(tq_job_spec_t) == 48);

FIELD(tq_executor_stats_t, struct_size, 0, 8);
FIELD(tq_executor_stats_t, queued, 8, 8);
FIELD(tq_executor_stats_t, running, 16, 8);
FIELD(tq_executor_stats_t, parked, 24, 8);
FIELD(tq_executor_stats_t, ended, 32, 8);
FIELD(tq_executor_stats_t, failed, 40, 8);
FIELD(tq_executor_stats_t, cancelled, 48, 8);
FIELD(tq_executor_stats_t, queued_ns, 56, 8);
static_assert(sizeof(tq_executor_stats_t) == 64);

static_assert(TQ_OK == 0);
static_assert(TQ_PENDING == 1);
static_assert(TQ_CLOSED == 2);
static_assert(TQ_FULL == 3);
static_assert(TQ_TIMED_OUT == 4);
static_assert(TQ_CANCELLED == 5);
static_assert(TQ_FAILED == 6);
static_assert(TQ_INVALID == 7);
static_assert(TQ_NO_MEMORY == 8);
static_assert(TQ_SYSTEM == 9);

static_assert(TQ_KEY_NONE == 0);
static_assert(TQ_KEY_U32 == 1);
static_assert(TQ_KEY_U64 == 2);
static_assert(TQ_KEY_I32 == 3);
static_assert(TQ_KEY_I64 == 4);
static_assert(TQ_KEY_F32 == 5);
static_assert(TQ_KEY_F64 == 6);

static_assert(TQ_ONESHOT == 1);
static_assert(TQ_LOWEST_FIRST == 2);
static_assert(TQ_FIFO == 4);
static_assert(TQ_GROUPED == 8);
static_assert(TQ_KEEP_SIGNALS == 16);

static_assert(TQ_DRAIN == 0);
static_assert(TQ_DISCARD == 1);

static_assert(TQ_KEEP_NICE == 32);

static_assert(sizeof(tq_status_t) == 4);
static_assert(TQ_FOREVER == UINT64_MAX);
static_assert(TQ_ANY_WORKER == UINT32_MAX);
static_assert(TQ_ALL_WORKERS == UINT32_MAX);
