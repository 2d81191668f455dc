#!/usr/bin/env bash
# destdir.sh BUILD: an install staged with DESTDIR works, and no file names
# the staging directory.
source "$(dirname "$0")/common.sh"

DESTDIR=$WORK/stage cmake --install "$1" --prefix /usr
if grep -r "$WORK/stage" stage; then exit_with_error "an installed file contains the DESTDIR path"; fi
run_clients "$WORK/stage/usr"
