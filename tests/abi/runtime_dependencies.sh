#!/usr/bin/env bash
# runtime_dependencies.sh LIBRARY: it loads only the C and C++ runtimes, and has
# no search path of its own.
set -euo pipefail
source "$(dirname "$0")/../../.ci/lib/steps.sh"

runtimes='^(ld-linux[^.]*|lib(c|m|dl|pthread|rt|gcc_s|unwind|stdc\+\+|c\+\+|c\+\+abi))\.so\.'
dynamic_section=$(readelf --dynamic "$1")
mapfile -t libraries < <(sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p' <<<"$dynamic_section")

((${#libraries[@]} > 0)) || exit_with_error "$1 has no NEEDED entry; expected libc"
for library in "${libraries[@]}"; do
  [[ $library =~ $runtimes ]] ||
    exit_with_error "$1 loads $library; expected only the C and C++ runtimes"
done
if grep -wE 'RPATH|RUNPATH' <<<"$dynamic_section"; then
  exit_with_error "$1 has a library search path; expected none"
fi
