#!/usr/bin/env bash
# A plain configure names the package that is missing, and needs no other.
source "$(dirname "$0")/common.sh"

configure_without() {
  local options=("${@/#/-DCMAKE_DISABLE_FIND_PACKAGE_}")
  cmake -S "$ROOT" -B build -G Ninja -U 'CMAKE_DISABLE_FIND_PACKAGE_*' \
    "${options[@]/%/=ON}" 2>&1
}

# expect_missing_package_error CMAKE_PACKAGE DEBIAN_PACKAGE
expect_missing_package_error() {
  if configure_without "$1" >log; then exit_with_error "CMake succeeded without $1"; fi
  grep "$2" log || exit_with_error "the message does not name $2: $(cat log)"
}

expect_missing_package_error absl libabsl-dev
expect_missing_package_error fmt libfmt-dev
expect_missing_package_error hwy libhwy-dev
configure_without GTest TBB PkgConfig
grep 'CMAKE_BUILD_TYPE:STRING=Release' build/CMakeCache.txt
