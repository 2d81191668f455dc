# Configures, builds and tests the build trees under build/.

BUILD=$ROOT/build
INSTALL_PREFIX=$BUILD/prefix
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

require_library_dependencies() {
  require_cmake
  require_compiler
  install_packages ninja-build pkg-config libabsl-dev libfmt-dev libhwy-dev
}

require_test_dependencies() {
  require_python
  require_library_dependencies
  install_packages git xz-utils libgtest-dev libgmock-dev libjansson-dev \
    libpng-dev libuv1-dev relacy-dev
}

# configure_tree TREE [CMAKE_OPTION...] prints only warnings and errors. Compiler
# warnings are errors only in CI, so a newer compiler cannot fail a user's build.
configure_tree() {
  run_with_lock "$1" cmake -S "$ROOT" -B "$BUILD/$1" -G Ninja \
    -DTAKEAWAY_WERROR="${CI:-OFF}" "${@:2}" >/dev/null
}

configure_test_tree() { configure_tree "$1" -DBUILD_TESTING=ON "${@:2}"; }

# build_targets TREE TARGET... prints diagnostics. It prints progress only on a
# terminal, where Ninja overwrites a single line.
build_targets() {
  local ninja_options=()
  [[ -t 2 ]] || ninja_options=(--quiet)
  run_with_lock "$1" \
    cmake --build "$BUILD/$1" --target "${@:2}" -- "${ninja_options[@]}" >&2
}

CTEST=(ctest --output-on-failure --no-tests=error --timeout 1500
  --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --progress)

# Builds the library in build/test, and installs it in INSTALL_PREFIX.
install_library() {
  require_test_dependencies
  configure_test_tree test
  build_targets test takeaway
  run_with_lock test cmake --install "$BUILD/test" --prefix "$INSTALL_PREFIX" >/dev/null
}

# build_and_test TREE [CMAKE_OPTION...]
build_and_test() {
  log_step "Building the library and its tests in build/$1"
  configure_test_tree "$@"
  build_targets "$1" all
  "${CTEST[@]}" --test-dir "$BUILD/$1"
}

# check_binding LANGUAGE VERB runs a binding's `check` script against the library
# in INSTALL_PREFIX.
check_binding() {
  local library_directory
  "require_$1"
  install_library
  library_directory=$(dirname "$(find "$INSTALL_PREFIX" -name libtakeaway.so)")
  PKG_CONFIG_PATH=$library_directory/pkgconfig LD_LIBRARY_PATH=$library_directory \
    CARGO_TERM_QUIET=true "$ROOT/bindings/$1/check" "$2"
}
