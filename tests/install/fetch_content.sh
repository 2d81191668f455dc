#!/usr/bin/env bash
# FetchContent builds only the library, with the parent's build type or else
# optimised, and does not change the parent's flags.
source "$(dirname "$0")/common.sh"

# A repository of the files as they are now, committed or not.
git init --quiet --initial-branch=main origin
cp -r "$ROOT"/{CMakeLists.txt,takeaway.pc.in,c_api,core,docs,include,tests} origin
git -C origin add .
git -C origin -c user.name=test -c user.email= commit --quiet --message=Snapshot

configure_cmake_client fetch_content -DTAKEAWAY_URL="file://$WORK/origin"
ninja -C build -t commands >compiled
grep -q -- '-O3 .*/core/' compiled || exit_with_error "the library is not optimised"
if grep -E 'takeaway-src/(tests|docs)/' compiled; then exit_with_error "tests were built"; fi
grep -F -- "-c $WORK/main.c" compiled >parent_command
if grep -E -- ' -(O|W|D|f|std)' parent_command; then
  exit_with_error "the parent's flags changed"
fi

# The build type None has no optimisation flag, and is the fastest to compile.
run_cmake_client fetch_content -DTAKEAWAY_URL="file://$WORK/origin" -DCMAKE_BUILD_TYPE=None
ninja -C build -t commands >compiled
if grep -- ' -O3 ' compiled; then exit_with_error "the parent's build type was ignored"; fi
