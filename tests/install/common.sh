# Sourced by each install test, which then runs in an empty directory outside the
# checkout that holds a copy of the client's sources.
set -euo pipefail

TESTS=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
ROOT=$(realpath "$TESTS/../..")
source "$ROOT/.ci/lib/steps.sh"
unset LD_LIBRARY_PATH PKG_CONFIG_PATH CMAKE_PREFIX_PATH

WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cp "$TESTS"/client/* "$WORK"
cd "$WORK"

# run_pkg_config_client TREE uses the library that is installed under TREE.
run_pkg_config_client() {
  local -x PKG_CONFIG_LIBDIR
  PKG_CONFIG_LIBDIR=$(find "$1" -name pkgconfig)
  # xargs undoes pkg-config's escaping of spaces.
  pkg-config --cflags --libs 'takeaway >= 1.0.0' |
    xargs cc -std=c99 -pedantic -Wall -Wextra -Werror main.c grid.c -o client
  LD_LIBRARY_PATH=$PKG_CONFIG_LIBDIR/.. ./client
}

# configure_cmake_client PROJECT [CMAKE_OPTION...]
configure_cmake_client() {
  cp "$TESTS/$1/CMakeLists.txt" .
  rm -rf build
  cmake -S . -B build -G Ninja --log-level=WARNING "${@:2}"
}

# run_cmake_client PROJECT [CMAKE_OPTION...]
run_cmake_client() {
  configure_cmake_client "$@"
  cmake --build build
  build/client
}

# run_clients PREFIX
run_clients() {
  run_pkg_config_client "$1"
  run_cmake_client find_package -DCMAKE_PREFIX_PATH="$1"
}
