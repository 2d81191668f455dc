#!/usr/bin/env bash
# baseline.sh check: the ABI equals the baseline, and abidiff detects breaking
# changes. baseline.sh update: replaces the baseline.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
baseline=$root/tests/abi/libtakeaway.abi
source "$root/.ci/lib/steps.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root"/{c_api,include} .

# Writes current.abi. The ABI depends only on c_api and the public header, so the
# core's symbols stay undefined. exports.sh checks the complete library's symbols.
dump_abi() {
  printf '#include "%s"\n' c_api/*.cc >unity.cc
  g++ -std=c++23 -Wno-cpp -g -fPIC -shared -I. -Iinclude -I"$root" unity.cc \
    -Wl,--version-script=c_api/takeaway.map,-soname=libtakeaway.so.1 -o library.so
  abidw --headers-dir include --drop-private-types --no-architecture \
    --exported-interfaces-only --drop-undefined-syms --no-corpus-path \
    --no-elf-needed --no-comp-dir-path --no-show-locs --short-locs \
    --no-parameter-names --type-id-style hash library.so >current.abi
}

compare_with_baseline() { abidiff --no-default-suppression "$baseline" current.abi; }

# Removes a function and moves a field, in the copy.
expect_breaking_changes_detected() {
  sed -i '/tq_job_wake;/d' c_api/takeaway.map
  sed -i 's/^  size_t capacity;/  size_t inserted;\n&/' include/takeaway.h
  dump_abi
  if compare_with_baseline >report; then exit_with_error "abidiff accepted breaking changes"; fi
  grep '\[D\].*tq_job_wake' report || exit_with_error "the removed function was not reported"
  grep 'capacity. offset changed' report || exit_with_error "the moved field was not reported"
}

case $1 in
update)
  dump_abi
  cp current.abi "$baseline"
  ;;
check)
  dump_abi
  compare_with_baseline ||
    exit_with_error "the ABI has changed; docs/abi.md lists the permitted changes"
  log_step "The ABI matches the baseline. Checking that abidiff detects breaking changes"
  expect_breaking_changes_detected
  log_step "Both breaking changes were detected"
  ;;
*) exit_with_error "expected check or update, not '$1'" ;;
esac
