# Runs each example in docs/examples as its user would.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(TAKEAWAY_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
    "Where NY.gr.xz and Berlin_0_1024.map.xz are, for tests that are otherwise left out")

# Any further arguments go to add_test.
function(add_example_test name python_test)
  add_test(NAME examples.${name}
           COMMAND "${Python3_EXECUTABLE}" -B -m unittest --verbose ${python_test}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set_property(TEST examples.${name} PROPERTY ENVIRONMENT
    "EXAMPLES=${PROJECT_BINARY_DIR}/docs/examples" "EMULATOR=${emulator}"
    "DATA=${TAKEAWAY_DATA}")
endfunction()

foreach(name job_server knapsack routes service shortest_paths small_programs)
  add_example_test(${name} test_${name})
endforeach()

if(EXISTS "${TAKEAWAY_DATA}/NY.gr.xz")
  add_example_test(new_york test_real_data.NewYork)
endif()
if(EXISTS "${TAKEAWAY_DATA}/Berlin_0_1024.map.xz")
  add_example_test(berlin_sample test_real_data.BerlinSample)
  # About a minute, so only with `ctest -C long`.
  add_example_test(berlin test_real_data.Berlin CONFIGURATIONS long)
endif()

# The script `fuzz` links and runs these. Here they are only kept compiling.
add_library(example_fuzz_targets OBJECT fuzz_dimacs.c fuzz_moving_ai.c)
target_link_libraries(example_fuzz_targets PRIVATE example_support)
# Each file defines LLVMFuzzerTestOneInput.
set_target_properties(example_fuzz_targets PROPERTIES UNITY_BUILD OFF)
