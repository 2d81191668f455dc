# Tests the ways to install that need a build of their own.

installs_fetch_content() {
  require_library_dependencies
  install_packages git
  "$ROOT/tests/install/fetch_content.sh"
}

installs_packages() {
  "$ROOT/run" package
  "$ROOT/tests/install/packages.sh" "$BUILD/package"
  # The packaging tree is left configured with a multiarch library directory.
  "$ROOT/tests/install/destdir.sh" "$BUILD/packaging"
}

installs_conda() {
  has_command micromamba || exit_with_error "this test requires micromamba on PATH"
  require_test_dependencies
  configure_test_tree test
  build_targets test takeaway
  "$ROOT/tests/install/other_abseil.sh" "$BUILD/test"
}

installs_rust() {
  require_library_dependencies
  install_packages git
  require_rust
  # The client is small, so optimising the library would take longer than it saves.
  CXXFLAGS=-O0 "$ROOT/bindings/rust/tests/fresh_project.sh" from-source
}

run_parts installs "fetch_content packages conda rust" "$@"
