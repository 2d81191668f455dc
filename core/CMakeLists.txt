# One target for each directory. A layer includes only itself and the layers
# above it in this file.

# Each layer is one translation unit, so that the compiler inlines across its
# components.
function(add_layer name lower_layer)
  set(target takeaway_${name})
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/${name}/"
       OUTPUT_VARIABLE sources)
  if(NOT sources)
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${lower_layer})
    return()
  endif()
  add_library(${target} STATIC ${sources})
  target_link_libraries(${target} PUBLIC ${lower_layer})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_layer(base takeaway_dependency_headers format.cc status.cc text.cc)

add_layer(platform "takeaway_base;Threads::Threads"
  last_error.cc
  linux/cpu_count.cc
  linux/futex.cc
  linux/pages.cc
  linux/pollable_event.cc
  linux/process_fence.cc
  linux/thread.cc
  posix/clock.cc
  posix/file.cc
  posix/fork_generation.cc)

add_layer(sync takeaway_platform)

# The vector code has no tuning constant and is slow to compile, so the test
# builds of the core share this target.
add_layer(simd takeaway_dependency_headers ../containers/simd/key_kernels.cc)
set_target_properties(takeaway_simd PROPERTIES UNITY_BUILD OFF)

add_layer(containers "takeaway_sync;takeaway_simd"
  backlog.cc
  chunk_pool.cc
  ladder_queue.cc
  merge_queue.cc
  task_list.cc)

add_layer(metrics takeaway_containers trace_recorder.cc)

add_layer(scheduler takeaway_metrics
  batch_sizer.cc
  callback_runner.cc
  capacity_limiter.cc
  dispatcher.cc
  idle_workers.cc
  injection_queue.cc
  local_queue.cc
  ordering_policy.cc
  producer_queue.cc
  refresher.cc
  run_state.cc
  scheduler.cc
  searcher.cc
  steal_policy.cc
  stealer.cc
  submitter.cc
  task_grouper.cc
  task_paths.cc
  termination_detector.cc
  thread_pool.cc
  worker.cc
  worker_core.cc
  worker_slot.cc
  worker_state.cc)

add_layer(executor takeaway_scheduler
  child_list.cc
  completion_queue.cc
  executor.cc
  executor_thread.cc
  job.cc
  job_allocator.cc
  job_inbox.cc
  job_queue.cc
  job_runner.cc
  job_slab_pool.cc
  job_waiter.cc
  reaper.cc
  spare_threads.cc
  thread_loop.cc
  thread_registry.cc
  wait_graph.cc
  worker_lender.cc)
# As in c_api: a wide load of two fields that were just stored separately stalls.
target_compile_options(takeaway_executor PRIVATE -fno-tree-slp-vectorize)
