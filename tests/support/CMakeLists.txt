# Compiles a target as one translation unit, which is several times quicker,
# unless a tool such as clang-tidy needs a command for each file.
function(compile_together target)
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    set_target_properties(${target} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# It links no libtakeaway: each test chooses the ordinary or the tight one.
add_library(test_support STATIC
  environment.cc
  executor.cc
  expect.cc
  main.cc
  process.cc
  queue.cc
  task.cc
  threads.cc
  wait_chains.cc
  watchdog.cc)
target_include_directories(test_support PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(test_support PUBLIC GTest::gtest Threads::Threads)
target_compile_options(test_support PRIVATE -O1)
compile_together(test_support)
set_source_files_properties(main.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(watchdog_test watchdog_test.cc)
target_compile_options(watchdog_test PRIVATE -O0)
target_link_libraries(watchdog_test PRIVATE test_support takeaway)
add_test(NAME watchdog_lists_waits COMMAND watchdog_test)
add_test(NAME watchdog_ends_a_hang COMMAND watchdog_test
  --gtest_also_run_disabled_tests --gtest_filter=*EndsATestThatHangs)
set_tests_properties(watchdog_ends_a_hang PROPERTIES
  ENVIRONMENT TAKEAWAY_TEST_TIMEOUT=1
  PASS_REGULAR_EXPRESSION "timed out after 1 s. Waits in progress:"
  TIMEOUT 120)

add_executable(without_membarrier without_membarrier.c)
