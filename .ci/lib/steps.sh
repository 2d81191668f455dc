# Progress and error messages, locking, and selection of the parts of a command.

log_step() { echo "==> $*" >&2; }

exit_with_error() {
  echo "error: $*" >&2
  exit 1
}

# run_with_lock NAME COMMAND... excludes concurrent ./run commands from a shared
# resource. COMMAND may be a function, but must not take the same lock.
run_with_lock() {
  mkdir -p "$ROOT/build/locks"
  {
    flock 9
    "${@:2}"
  } 9>"$ROOT/build/locks/$1"
}

# run_parts PREFIX "ALL_PARTS" [PART...] calls PREFIX_PART for each PART, or for
# each of ALL_PARTS if there is none.
run_parts() {
  local prefix=$1 all_parts=$2 parts part start_time
  shift 2
  read -ra parts <<<"${*:-$all_parts}"
  for part in "${parts[@]}"; do
    [[ " $all_parts " == *" $part "* ]] ||
      exit_with_error "unknown part '$part'; expected one of: $all_parts"
  done
  for part in "${parts[@]}"; do
    log_step "$prefix $part"
    start_time=$SECONDS
    "${prefix}_$part"
    log_step "$prefix $part passed in $((SECONDS - start_time)) s"
  done
}
