# The tight library: the same sources with assertions on, and with the `stress`
# value of each tuning constant. The layers that have no such constant are shared.
add_library(takeaway_tight STATIC)
copy_sources(takeaway_tight
  takeaway_containers takeaway_metrics takeaway_scheduler takeaway_executor takeaway)
target_include_directories(takeaway_tight PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(takeaway_tight PRIVATE takeaway_platform takeaway_simd)
target_compile_definitions(takeaway_tight PRIVATE TAKEAWAY_TUNING_PROFILE=stress)
target_compile_options(takeaway_tight PRIVATE -O1 -UNDEBUG)
compile_together(takeaway_tight)

# Under emulation this takes minutes, and sees only the host's memory model.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(c_api_tight_test)
  target_link_libraries(c_api_tight_test PRIVATE c_api_tests takeaway_tight)
  add_test(NAME c_api_tight COMMAND c_api_tight_test)
endif()

add_library(programs OBJECT
  executor_program.cc queue_program.cc wait_program.cc)
add_library(stress_tests OBJECT program_test.cc soak_test.cc)
foreach(objects programs stress_tests)
  target_link_libraries(${objects} PUBLIC test_support)
  target_compile_options(${objects} PRIVATE -O1)
  compile_together(${objects})
endforeach()

add_executable(stress_test)
target_link_libraries(stress_test PRIVATE programs stress_tests takeaway)
add_test(NAME stress COMMAND stress_test)

add_executable(stress_tight_test)
target_link_libraries(stress_tight_test PRIVATE
  programs stress_tests takeaway_tight)
add_test(NAME stress_tight COMMAND stress_tight_test)
set_tests_properties(stress_tight PROPERTIES ENVIRONMENT TAKEAWAY_SEED=1000)

# The tight library allocates far more often, which gives more points of failure.
add_executable(fault_test fault.cc fault_test.cc)
target_compile_options(fault_test PRIVATE -O0)
target_link_libraries(fault_test PRIVATE test_support takeaway_tight)
foreach(call calloc eventfd fopen malloc mmap munmap pthread_create realloc)
  target_link_options(fault_test PRIVATE "LINKER:--wrap=${call}")
endforeach()
if(TAKEAWAY_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The static runtime does not let a program replace operator new.
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" --print-resource-dir
    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(fault_test PRIVATE
    -shared-libsan "LINKER:-rpath,${resources}/lib/linux")
endif()
add_test(NAME faults COMMAND fault_test)

if(TAKEAWAY_SANITIZE MATCHES fuzzer-no-link)
  add_executable(program_fuzzer program_fuzzer.cc)
  target_link_options(program_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(program_fuzzer PRIVATE
    programs test_support takeaway_tight)
endif()
