#!/usr/bin/env bash
# exports.sh LIBRARY: it exports the symbols of the version script, each under
# its version, and nothing else; and those are the header's functions.
set -euo pipefail
library=$1
root=$(dirname "$0")/../..

list_exported_symbols() {
  readelf --wide --dyn-syms "$library" |
    awk '$1 ~ /^[0-9]+:/ && $5 != "LOCAL" && $7 !~ /UND|ABS/ { print $8 }' | sort
}

list_versioned_symbols() {
  awk -F '[ ;]+' '/^TAKEAWAY_/ { version = $1 }
                  $2 ~ /^tq_/ { print $2 "@@" version }' \
    "$root/c_api/takeaway.map" | sort
}

list_declared_symbols() {
  cc -E -P "$root/include/takeaway.h" | grep -oP '\btq_\w+(?=\()' | sort
}

diff --label versioned --label exported -u <(list_versioned_symbols) <(list_exported_symbols)
diff --label declared --label versioned -u <(list_declared_symbols) <(list_versioned_symbols | cut -d@ -f1 | sort)
readelf --dynamic "$library" | grep -F '[libtakeaway.so.1]'
