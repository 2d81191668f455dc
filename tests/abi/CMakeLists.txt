add_executable(abi_test frozen_layout.cc struct_growth_test.cc)
target_link_libraries(abi_test PRIVATE takeaway GTest::gmock GTest::gtest_main)
target_compile_options(abi_test PRIVATE -O0)
compile_together(abi_test)
add_test(NAME Abi.LayoutAndStructGrowth COMMAND abi_test)

add_test(NAME Abi.ExportsExactlyTheHeader
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh" $<TARGET_FILE:takeaway>)

if(NOT TAKEAWAY_SANITIZE)
  set(check_dependencies "${CMAKE_CURRENT_SOURCE_DIR}/runtime_dependencies.sh")
  add_test(NAME Abi.LoadsOnlyTheRuntimes
           COMMAND "${check_dependencies}" $<TARGET_FILE:takeaway>)
  add_test(NAME Abi.OtherDependenciesAreReported
           COMMAND "${check_dependencies}" $<TARGET_FILE:abi_test>)
  set_tests_properties(Abi.OtherDependenciesAreReported PROPERTIES
    PASS_REGULAR_EXPRESSION "loads libtakeaway.so.1; expected only")
endif()
