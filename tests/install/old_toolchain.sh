#!/usr/bin/env bash
# A toolchain that is too old fails with an error that names the required version.
source "$(dirname "$0")/common.sh"

# expect_error MESSAGE COMMAND...
expect_error() {
  if "${@:2}" >log 2>&1; then exit_with_error "'${*:2}' succeeded; expected '$1'"; fi
  # CMake wraps its messages.
  [[ $(tr -s ' \n' ' ' <log) == *$1* ]] ||
    exit_with_error "'${*:2}' printed '$(cat log)'; expected '$1'"
}

# run_with_mock_tool TOOL VERSION_OUTPUT ARGUMENT... passes the arguments to ./run.
run_with_mock_tool() {
  local directory
  directory=$(mktemp -d -p "$WORK")
  printf '#!/bin/sh\necho "%s"\n' "$2" >"$directory/$1"
  chmod +x "$directory/$1"
  PATH=$directory:$PATH "$ROOT/run" "${@:3}"
}

# configure_with_mock_compiler LANGUAGE ID VERSION overrides what CMake detected.
configure_with_mock_compiler() {
  printf 'set(CMAKE_%s_COMPILER_%s %s)\n' "$1" ID "$2" "$1" VERSION "$3" >mock.cmake
  cmake -S "$ROOT" -B build -G Ninja -DTAKEAWAY_EXAMPLES=ON \
    -DCMAKE_PROJECT_INCLUDE="$WORK/mock.cmake"
}

expect_error 'requires CMake 4.4 or later, but * is version 3.25.1' \
  run_with_mock_tool cmake 'cmake version 3.25.1' demo
expect_error 'requires Python 3.15 or later, but * is version 3.9.18' \
  run_with_mock_tool python3 'Python 3.9.18' test library
expect_error 'requires Rust 1.100 or later, but * is version 1.99.0' \
  run_with_mock_tool rustc 'rustc 1.99.0 (0123abcde 2026-10-01)' test rust
expect_error 'requires Go 1.27 or later, but * is version 1.26.8' \
  run_with_mock_tool go 'go version go1.26.8 linux/amd64' test go
expect_error "requires Go 1.27 or later, but 'go version' reported no version" \
  run_with_mock_tool go '' test go

requirement='requires GCC 16 or Clang 22 or later'
expect_error "$requirement, but * is GNU 15.2.0" configure_with_mock_compiler CXX GNU 15.2.0
expect_error "$requirement, but * is Clang 21.1.8" configure_with_mock_compiler CXX Clang 21.1.8
expect_error "$requirement, but * is GNU 12.2.0" configure_with_mock_compiler C GNU 12.2.0
configure_with_mock_compiler CXX GNU 16.0.0

mkdir mock_include
echo '#define _GLIBCXX_RELEASE 12' >mock_include/version
expect_error 'requires libstdc++ 16 or later' \
  cmake -S "$ROOT" -B build -DCMAKE_CXX_FLAGS="-I$WORK/mock_include"
