#!/usr/bin/env bash
# packages.sh DIRECTORY: the tarball and the .deb in DIRECTORY work with only the
# distribution's C and C++ runtimes, and the .deb depends on exactly those.
source "$(dirname "$0")/common.sh"
multiarch=$(dpkg-architecture -qDEB_HOST_MULTIARCH)

# check_runtimes LIBRARY. By default the loader may prefer the compiler's runtimes.
check_runtimes() {
  "$ROOT/tests/abi/runtime_dependencies.sh" "$1"
  LD_LIBRARY_PATH=/usr/lib/$multiarch ldd -r "$1" >resolution 2>&1
  if grep -E 'not found|undefined symbol' resolution; then
    exit_with_error "$1 does not load with the runtimes in /usr/lib/$multiarch"
  fi
  nm --dynamic --undefined-only "$1" >imports
  grep -q __cxa_begin_catch imports ||
    exit_with_error "$1 has a private exception runtime; expected the shared one"
}

mkdir tarball
tar -xf "$1"/libtakeaway-*.tar.gz -C tarball --strip-components=1
check_runtimes tarball/lib/libtakeaway.so.1
run_clients "$WORK/tarball"

deb=$(echo "$1"/libtakeaway_*.deb)
library=deb/usr/lib/$multiarch/libtakeaway.so.1
apt-get install --simulate "$deb"
dpkg-deb --extract "$deb" deb
check_runtimes "$library"
run_clients "$WORK/deb/usr"

objdump -p "$library" |
  awk -v directory="*/lib/$multiarch/" '$1 == "NEEDED" { print directory $2 }' |
  xargs dpkg-query --search | cut -d: -f1 | sort -u >loaded
dpkg-deb --field "$deb" Depends | tr , '\n' | awk '{ print $1 }' | sort -u >declared
diff loaded declared || exit_with_error "Depends does not match the libraries loaded"
