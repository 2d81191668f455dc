# Runs commands on the project's source files, from the root of the checkout.

# run_on_sources "PATHSPEC..." COMMAND... appends the matching files to COMMAND.
run_on_sources() {
  local pathspecs
  read -ra pathspecs <<<"$1"
  git ls-files -z --cached --others --exclude-standard -- "${pathspecs[@]}" |
    xargs -0 --no-run-if-empty "${@:2}"
}

# run_on_shell_scripts COMMAND... also finds scripts by their shebang line.
run_on_shell_scripts() {
  run_on_sources '*' shfmt --find | xargs -d '\n' "$@"
}
