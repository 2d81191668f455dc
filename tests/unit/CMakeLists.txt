# One test file for each component, in the directory of its layer. Each target
# is one translation unit, so its files must use distinct names.

# These run millions of random operations, so -O1 saves more time than it costs.
add_library(container_tests OBJECT
  containers/chunk_cache_test.cc
  containers/chunk_pool_test.cc
  containers/fifo_queue_test.cc
  containers/key_kernels_test.cc
  containers/ladder_queue_test.cc
  containers/lifo_queue_test.cc
  containers/merge_queue_test.cc
  containers/merge_test.cc
  containers/priority_queue_test.cc
  containers/priority_test.cc
  containers/task_list_test.cc
  containers/task_size_test.cc
  support/pool_exhaustion.cc)
target_link_libraries(container_tests PUBLIC takeaway_metrics test_support)
target_compile_options(container_tests PRIVATE -O1)
# support/pool_exhaustion.cc counts the calls of mmap, and makes them fail.
target_link_options(container_tests INTERFACE "LINKER:--wrap=mmap")
compile_together(container_tests)

add_library(scheduler_tests OBJECT
  scheduler/batch_sizer_test.cc
  scheduler/batch_test.cc
  scheduler/call_guard_test.cc
  scheduler/callback_runner_test.cc
  scheduler/callback_scope_test.cc
  scheduler/capacity_limiter_test.cc
  scheduler/dispatcher_test.cc
  scheduler/idle_workers_test.cc
  scheduler/injection_queue_test.cc
  scheduler/local_queue_test.cc
  scheduler/ordering_policy_test.cc
  scheduler/producer_queue_test.cc
  scheduler/refresher_test.cc
  scheduler/run_state_test.cc
  scheduler/scheduler_test.cc
  scheduler/searcher_test.cc
  scheduler/steal_buffer_test.cc
  scheduler/steal_policy_test.cc
  scheduler/stealer_test.cc
  scheduler/submitter_test.cc
  scheduler/task_budget_test.cc
  scheduler/task_grouper_test.cc
  scheduler/termination_detector_test.cc
  scheduler/thread_pool_test.cc
  scheduler/worker_core_test.cc
  scheduler/worker_slot_test.cc
  scheduler/worker_state_test.cc
  scheduler/worker_test.cc
  support/yield_hook.cc)
target_link_libraries(scheduler_tests PUBLIC takeaway_scheduler test_support)
target_compile_options(scheduler_tests PRIVATE -O0)
# support/yield_hook.cc lets a test run its own code in place of a yield.
target_link_options(scheduler_tests INTERFACE "LINKER:--wrap=sched_yield")
compile_together(scheduler_tests)

add_library(executor_tests OBJECT
  executor/child_list_test.cc
  executor/completion_queue_test.cc
  executor/job_allocator_test.cc
  executor/job_cache_test.cc
  executor/job_inbox_test.cc
  executor/job_metrics_test.cc
  executor/job_queue_test.cc
  executor/job_ref_test.cc
  executor/job_slab_pool_test.cc
  executor/job_stack_test.cc
  executor/job_test.cc
  executor/spare_threads_test.cc
  executor/suspended_jobs_test.cc
  executor/wait_graph_test.cc
  executor/worker_lender_test.cc)
target_link_libraries(executor_tests PUBLIC takeaway_executor test_support)
target_compile_options(executor_tests PRIVATE -O0)
compile_together(executor_tests)

add_executable(unit_tests
  base/allocation_test.cc
  base/compiler_test.cc
  base/format_test.cc
  base/intrusive_list_test.cc
  base/text_test.cc
  base/time_test.cc
  platform/clock_test.cc
  platform/cpu_count_test.cc
  platform/file_test.cc
  platform/fork_generation_test.cc
  platform/futex_test.cc
  platform/last_error_test.cc
  platform/pages_test.cc
  platform/pollable_event_test.cc
  platform/thread_test.cc
  sync/asymmetric_lock_test.cc
  sync/atomic_bitset_test.cc
  sync/atomic_test.cc
  sync/condition_variable_test.cc
  sync/mutex_test.cc
  metrics/stopwatch_test.cc
  metrics/trace_recorder_test.cc
  metrics/worker_metrics_test.cc)
# test_support has the watchdog and the leak check, and refers to the C API.
target_link_libraries(unit_tests
  PRIVATE container_tests scheduler_tests executor_tests takeaway_metrics
          test_support takeaway)
target_compile_options(unit_tests PRIVATE -O0)
compile_together(unit_tests)

add_test(NAME unit_tests COMMAND unit_tests)
