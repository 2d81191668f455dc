# The tests build these outside the checkout. This target applies the project's
# warnings and linter to them.
add_library(install_clients OBJECT
  client/abseil_main.cc client/grid.c client/main.c)
target_link_libraries(install_clients PRIVATE takeaway absl::status fmt::fmt)
target_compile_options(install_clients PRIVATE -O0)

# Those that need a build of their own are run by `./run installs`.
foreach(test any_prefix destdir missing_dependency old_toolchain)
  add_test(NAME Install.${test}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${test}.sh" "${PROJECT_BINARY_DIR}")
  # Every install writes the same manifest.
  set_tests_properties(Install.${test} PROPERTIES RESOURCE_LOCK install)
endforeach()
