# Formats the code of every language in place.

source "$ROOT/.ci/lib/sources.sh"
cd "$ROOT" || exit

install_packages git clang-format-22 shfmt
install_pypi_packages ruff
run_on_sources '*.c *.cc *.h' clang-format-22 -i
run_on_sources '*.py' "$PYTHON_BIN/ruff" format --no-cache
run_on_shell_scripts shfmt --write
for language in rust go zig; do check_binding "$language" format; done
