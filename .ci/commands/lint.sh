# Runs each language's formatter and linter, with warnings as errors.

source "$ROOT/.ci/lib/sources.sh"
cd "$ROOT" || exit

# Writes build/lint/compile_commands.json, which covers every C and C++ file. Each
# target is one translation unit, so clang-tidy parses the standard library and
# GoogleTest once for each target instead of once for each file.
generate_compile_commands() {
  require_test_dependencies
  install_packages clang-22 libtbb-dev
  # clang-tidy looks for the compiler's configuration file, which can select the
  # standard library, beside the path in the command, without resolving symlinks.
  local clang_directory
  clang_directory=$(dirname "$(realpath "$(command -v clang-22)")")
  CC=$clang_directory/clang CXX=$clang_directory/clang++ configure_test_tree lint \
    -DTAKEAWAY_BENCHMARKS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
}

lint_format() {
  install_packages git clang-format-22 shfmt
  install_pypi_packages ruff
  run_on_sources '*.c *.cc *.h' clang-format-22 --dry-run --Werror
  run_on_sources '*.py' "$PYTHON_BIN/ruff" format --no-cache --diff
  run_on_shell_scripts shfmt --diff
}

lint_docs() {
  install_pypi_packages markdown-it-py
  generate_compile_commands
  "$PYTHON_BIN/python" -B -m unittest discover --start-directory tests/docs
  "$PYTHON_BIN/python" -B tests/docs/check_docs.py "$BUILD/lint/compile_commands.json"
}

lint_layers() {
  require_python
  python3 -B -m unittest discover --start-directory tests/layers
  python3 -B tests/layers/check_layers.py
}

lint_scripts() {
  install_packages git shellcheck shfmt
  install_pypi_packages mypy ruff markdown-it-py
  run_on_shell_scripts shellcheck
  run_on_sources '*.py' "$PYTHON_BIN/ruff" check --no-cache
  run_on_sources '*.py :!*/test_*.py :!tests/examples' \
    "$PYTHON_BIN/mypy" --strict --cache-dir "$BUILD/mypy"
}

lint_cpp() {
  install_packages clang-tidy-22
  generate_compile_commands
  run-clang-tidy-22 -quiet -hide-progress -p "$BUILD/lint" -j "$CMAKE_BUILD_PARALLEL_LEVEL"
}

lint_bindings() {
  local language
  for language in rust go zig; do check_binding "$language" lint; done
}

run_parts lint "format docs layers scripts cpp bindings" "$@"
