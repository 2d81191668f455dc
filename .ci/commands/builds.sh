# Runs the library's tests in the configurations that `./run test` omits.

# test_with_sanitizers TREE SANITIZERS builds with Clang and with assertions.
test_with_sanitizers() {
  require_test_dependencies
  install_sanitizer_packages
  CC=clang-22 CXX=clang++-22 CFLAGS='-O1 -g1' CXXFLAGS='-O1 -g1' \
    build_and_test "$1" -DCMAKE_BUILD_TYPE=None -DTAKEAWAY_SANITIZE="$2"
}

builds_asan() { test_with_sanitizers asan address,undefined; }
builds_tsan() { test_with_sanitizers tsan thread; }

# The excluded tests do not depend on the kernel's fences.
builds_fences() {
  require_test_dependencies
  configure_test_tree test
  build_targets test all
  "$BUILD/test/tests/support/without_membarrier" "${CTEST[@]}" \
    --test-dir "$BUILD/test" --exclude-regex '^(Install|Model)\.'
}

# Unpacks Debian's arm64 libraries into ARM64_LIBRARIES. A private apt state
# directory leaves the system's packages and architectures unchanged.
fetch_arm64_libraries() (
  local state_directory=$BUILD/arm64-apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state_directory"
    -o Dir::State::status=/dev/null -o Dir::Cache="$state_directory")
  log_step "Unpacking the arm64 libraries into $ARM64_LIBRARIES"
  rm -rf "$state_directory"
  mkdir -p "$state_directory/lists/partial"
  cd "$state_directory" || exit
  "${apt[@]}" update
  "${apt[@]}" download 'libabsl*' 'libfmt[0-9]*' libfmt-dev 'libhwy[0-9]*' \
    libhwy-dev 'libuv1*' 'libpng16*' libpng-dev zlib1g zlib1g-dev
  for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
  # Some packages use /lib, which on an installed system is a link to /usr/lib.
  if [[ -d unpacked/lib ]]; then cp -a unpacked/lib unpacked/usr; fi
  mv unpacked "$ARM64_LIBRARIES"
)

# Debian's GoogleTest binaries require libstdc++, but Zig links libc++.
build_arm64_googletest() {
  log_step "Building GoogleTest for aarch64"
  cmake -S /usr/src/googletest -B "$BUILD/arm64-googletest" -G Ninja \
    --toolchain "$ROOT/.ci/aarch64.cmake" -Wno-deprecated -DCMAKE_CXX_STANDARD=23 \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS_NONE='-O0 -w' \
    -DCMAKE_INSTALL_PREFIX="$ARM64_LIBRARIES/usr" >/dev/null
  build_targets arm64-googletest all
  cmake --install "$BUILD/arm64-googletest" >/dev/null
}

builds_aarch64() {
  local -x ARM64_LIBRARIES=$BUILD/arm64-libraries
  require_test_dependencies
  require_zig
  install_packages googletest libc6-arm64-cross qemu-user
  [[ -d $ARM64_LIBRARIES ]] || fetch_arm64_libraries
  build_arm64_googletest
  # qemu is slow to start a thread, so skip the tests that start thousands, and
  # use 64 workers with one order only.
  local skipped_tests='*AThousandWorkers:*TheLimitsThemselvesAreAllowed'
  skipped_tests+=':*/Newest64:*/Oldest64:*/Compare64'
  # These take minutes, on one thread and without vector code.
  skipped_tests+=':PriorityQueue.*Comparator*:MergeQueue.*Comparator:TaskList.MatchesADeque*'
  # Zig links a private C++ runtime into the library, which then does not
  # recognise the program's std::exception and cannot call its what().
  skipped_tests+=':*AFailingJobFailsAloneAndKeepsItsMessage/*:*ExceptionMessage*'
  skipped_tests+=':*SimultaneousExceptionsLeaveOneWholeMessage/*'
  skipped_tests+=':*DescribesALongOrNonStandardException:*EachWaitForAFailedJobHasItsMessage'
  local -x GTEST_FILTER=-$skipped_tests TAKEAWAY_TASK_COUNT=100000
  build_and_test aarch64 --toolchain "$ROOT/.ci/aarch64.cmake"
}

run_parts builds "asan tsan fences aarch64" "$@"
