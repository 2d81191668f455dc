#!/usr/bin/env bash
# Builds the shortest-paths example as a project of its own, outside the
# checkout, with the crate from a local git URL, and runs it.
#   fresh_project.sh installed     links the library that pkg-config finds
#   fresh_project.sh from-source   finds none, and runs with no LD_LIBRARY_PATH
set -euo pipefail
library=${1:?installed or from-source}
root=$(cd "$(dirname "$0")/../../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A repository of the working tree, so that uncommitted changes are tested too.
mkdir "$work/libtakeaway"
tar -C "$root" --exclude=target -c include core c_api bindings/rust tests/benchmarks |
  tar -C "$work/libtakeaway" -x
git -C "$work/libtakeaway" init --quiet --initial-branch=main
git -C "$work/libtakeaway" add .
git -C "$work/libtakeaway" -c user.name=test -c user.email=test@localhost \
  -c commit.gpgsign=false commit --quiet --message=Snapshot

cargo new --quiet --vcs none "$work/client"
cd "$work/client"
cargo add --quiet --git "file://$work/libtakeaway" libtakeaway
cp "$root/bindings/rust/examples/shortest_paths.rs" src/main.rs
export CARGO_TARGET_DIR=$work/target
client=$work/target/debug/client
if [[ $library == from-source ]]; then
  unset PKG_CONFIG_PATH LD_LIBRARY_PATH
  if pkg-config --exists takeaway; then export TAKEAWAY_NO_PKG_CONFIG=1; fi
fi

cargo build --quiet
linked=from-source
if [[ $(readelf --dynamic "$client") == *libtakeaway.so* ]]; then linked=installed; fi
if [[ $linked != "$library" ]]; then
  echo "the client's library is $linked, not $library" >&2
  exit 1
fi
"$client" 100
