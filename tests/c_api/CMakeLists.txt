# The tests of behaviour. tests/stress links them to the tight library too.
add_library(c_api_tests OBJECT
  bad_input_test.cc
  completions_test.cc
  error_test.cc
  executor_test.cc
  fixtures.cc
  host_test.cc
  job_test.cc
  order_test.cc
  pruning_test.cc
  run_test.cc
  server_test.cc
  shutdown_test.cc
  spare_thread_test.cc
  starvation_test.cc
  statistics_test.cc
  threads_test.cc
  wait_cycle_test.cc
  wait_test.cc
  worker_test.cc)
target_link_libraries(c_api_tests PUBLIC test_support)
# Optimising test bodies takes longer than running them.
target_compile_options(c_api_tests PRIVATE -O0)
compile_together(c_api_tests)

if(CMAKE_CROSSCOMPILING OR TAKEAWAY_SANITIZE MATCHES thread)
  target_compile_definitions(c_api_tests PRIVATE TAKEAWAY_THREADS_AFTER_FORK=0)
else()
  target_compile_definitions(c_api_tests PRIVATE TAKEAWAY_THREADS_AFTER_FORK=1)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
  target_sources(c_api_tests PRIVATE timeline_test.cc)
  target_link_libraries(c_api_tests PUBLIC PkgConfig::jansson)
endif()

add_executable(c_api_test)
target_link_libraries(c_api_test PRIVATE c_api_tests takeaway)
add_test(NAME c_api COMMAND c_api_test)

add_executable(c99_test c99_test.c)
set_target_properties(c99_test PROPERTIES C_EXTENSIONS OFF)
target_compile_options(c99_test PRIVATE -pedantic-errors)
target_link_libraries(c99_test PRIVATE takeaway)
add_test(NAME c99 COMMAND c99_test)

# The rest are about the ordinary library in an ordinary process.
if(TAKEAWAY_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(name footprint preemption scale)
  add_executable(${name}_test ${name}_test.cc)
  target_compile_options(${name}_test PRIVATE -O1)
  target_link_libraries(${name}_test PRIVATE test_support takeaway)
  add_test(NAME ${name} COMMAND ${name}_test)
endforeach()

add_executable(dlclose_test dlclose_test.c)
target_include_directories(dlclose_test PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(dlclose_test PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(dlclose_test takeaway)
add_test(NAME dlclose COMMAND dlclose_test $<TARGET_FILE:takeaway>)

add_executable(tsan_guest_test tsan_guest_test.c)
target_compile_options(tsan_guest_test PRIVATE -fsanitize=thread -O1 -g)
target_link_options(tsan_guest_test PRIVATE -fsanitize=thread)
target_link_libraries(tsan_guest_test PRIVATE takeaway Threads::Threads)
add_test(NAME tsan_guest_is_clean COMMAND tsan_guest_test)
add_test(NAME tsan_guest_race_is_reported COMMAND tsan_guest_test race)
set_tests_properties(tsan_guest_race_is_reported PROPERTIES
  PASS_REGULAR_EXPRESSION "SUMMARY: ThreadSanitizer: data race [^\n]* in Race")

set(check_guarantees "${CMAKE_CURRENT_SOURCE_DIR}/check_guarantees")
add_test(NAME guarantees_name_real_tests
  COMMAND "${check_guarantees}" "${PROJECT_SOURCE_DIR}/docs/guarantees.md"
          $<TARGET_FILE:c_api_test> $<TARGET_FILE:fault_test>
          $<TARGET_FILE:footprint_test> $<TARGET_FILE:preemption_test>
          $<TARGET_FILE:scale_test> $<TARGET_FILE:stress_test>
          $<TARGET_FILE:unit_tests>)
# MakeTasks occurs in the tests' source, but is no test.
file(GENERATE OUTPUT bad_guarantees.md CONTENT "| Text | `MakeTasks` |\n")
add_test(NAME guarantees_reject_other_names
  COMMAND "${check_guarantees}" bad_guarantees.md $<TARGET_FILE:c_api_test>)
set_tests_properties(guarantees_reject_other_names PROPERTIES
  PASS_REGULAR_EXPRESSION "names MakeTasks, which is not")
