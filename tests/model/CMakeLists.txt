# The core's own sources, compiled against Relacy. See docs/model-checking.md.
find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
if(NOT RELACY_INCLUDE_DIR)
  message(FATAL_ERROR "The models need Relacy: install relacy-dev.")
endif()

# checker/ defines the functions of core/platform that call the kernel.
add_library(modelled_core OBJECT
  "${PROJECT_SOURCE_DIR}/core/platform/last_error.cc"
  "${PROJECT_SOURCE_DIR}/core/platform/posix/file.cc"
  "${PROJECT_SOURCE_DIR}/core/platform/posix/fork_generation.cc")
copy_sources(modelled_core
  takeaway_containers takeaway_metrics takeaway_scheduler takeaway_executor)
set_target_properties(modelled_core PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(modelled_core PUBLIC takeaway_base takeaway_simd)
target_compile_definitions(modelled_core PUBLIC
  TAKEAWAY_ATOMIC_HEADER="tests/model/checker/atomic.h"
  TAKEAWAY_TUNING_PROFILE=model)
# Most of the run time is in the checker, so the rest is built to compile quickly.
target_compile_options(modelled_core PUBLIC -Og -UNDEBUG)

add_executable(model_test
  checker/main.cc
  checker/platform.cc
  checker/relacy.cc
  executor_fixture.cc
  fixture.cc
  asymmetric_lock_models.cc
  capacity_models.cc
  completion_queue_models.cc
  executor_models.cc
  idle_workers_models.cc
  injection_models.cc
  job_inbox_models.cc
  job_models.cc
  job_slab_models.cc
  job_wait_models.cc
  mutex_models.cc
  nested_execute_models.cc
  reaper_models.cc
  run_models.cc
  shutdown_models.cc
  spare_threads_models.cc
  steal_models.cc
  steal_buffer_models.cc
  termination_models.cc
  wait_graph_models.cc
  wakeup_models.cc)
set_target_properties(model_test PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Relacy changes stacks with longjmp, which a fortified build refuses.
set_source_files_properties(checker/relacy.cc PROPERTIES
  COMPILE_OPTIONS "-O2;-U_FORTIFY_SOURCE")
set_source_files_properties(checker/main.cc PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(model_test SYSTEM PRIVATE "${RELACY_INCLUDE_DIR}")
target_link_libraries(model_test PRIVATE
  modelled_core absl::flags absl::flags_parse GTest::gtest)
gtest_discover_tests(model_test TEST_PREFIX Model.)
