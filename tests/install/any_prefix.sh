#!/usr/bin/env bash
# any_prefix.sh BUILD: the library works from a prefix chosen after the build,
# and still does once that has been moved.
source "$(dirname "$0")/common.sh"

cmake --install "$1" --prefix "$WORK/first"
mv first "moved prefix"
"$ROOT/tests/abi/runtime_dependencies.sh" "$(find "moved prefix" -name libtakeaway.so.1)"
run_clients "$WORK/moved prefix"
