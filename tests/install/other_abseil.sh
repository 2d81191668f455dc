#!/usr/bin/env bash
# other_abseil.sh BUILD: the library builds with conda-forge's Abseil, libfmt and
# Highway. That build, and BUILD with the system's versions, each work in a
# program that uses the other versions.
source "$(dirname "$0")/common.sh"

# get_abseil_directory BUILD_TREE
get_abseil_directory() { sed -n 's/^absl_DIR:PATH=//p' "$1/CMakeCache.txt"; }

# expect_other_abseil LIBRARY_BUILD_TREE compares it with the client's build tree.
expect_other_abseil() {
  [[ $(get_abseil_directory "$1") != "$(get_abseil_directory build)" ]] ||
    exit_with_error "the library and the client both use $(get_abseil_directory build)"
}

log_step "Installing conda-forge's libabseil, fmt and libhwy into a temporary directory"
micromamba create --quiet --yes --prefix "$WORK/conda" \
  --override-channels --channel conda-forge libabseil fmt libhwy
# Without optimisation the build is faster, and every reference to a dependency remains.
cmake -S "$ROOT" -B library -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_PREFIX_PATH="$WORK/conda"
cmake --build library
cmake --install library --prefix "$WORK/on_conda"
cmake --install "$1" --prefix "$WORK/on_system"
"$ROOT/tests/abi/runtime_dependencies.sh" "$WORK"/on_conda/lib*/libtakeaway.so.1

run_clients "$WORK/on_conda"
run_cmake_client other_abseil -DCMAKE_PREFIX_PATH="$WORK/on_conda"
expect_other_abseil library
run_cmake_client other_abseil -DCMAKE_PREFIX_PATH="$WORK/on_system;$WORK/conda"
expect_other_abseil "$1"
