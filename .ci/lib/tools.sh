# Checks toolchain versions, and installs missing packages and pinned tools.

TOOLS=$ROOT/build/tools
PYTHON_BIN=$TOOLS/python/bin
PATH=$TOOLS/bin:$PATH

has_command() { command -v "$1" >/dev/null; }

# require_version NAME MIN_VERSION COMMAND... exits unless the first dotted
# number that COMMAND prints is at least MIN_VERSION.
require_version() {
  local requirement="libtakeaway requires $1 $2 or later" output
  has_command "$3" || exit_with_error "$requirement, but $3 is not on PATH"
  if ! output=$("${@:3}") || [[ ! $output =~ [0-9]+(\.[0-9]+)+ ]]; then
    exit_with_error "$requirement, but '${*:3}' reported no version"
  fi
  printf '%s\n' "$2" "${BASH_REMATCH[0]}" | sort --check=quiet --version-sort ||
    exit_with_error "$requirement, but $(command -v "$3") is version ${BASH_REMATCH[0]}"
}

require_cmake() { require_version CMake 4.4 cmake --version; }
require_go() { require_version Go 1.27 go version; }
require_python() { require_version Python "$(<"$ROOT/.python-version")" python3 --version; }
require_rust() { require_version Rust 1.100 rustc --version; }

# CMakeLists.txt checks the version, since a build need not start from ./run.
require_compiler() {
  [[ -n ${CXX:-} ]] || has_command c++ || exit_with_error \
    "libtakeaway requires GCC 16 or Clang 22 or later, but c++ is not on PATH and CXX is not set"
}

# Installs the pinned Zig, since each Zig release changes the language.
require_zig() {
  install_pypi_packages ziglang
  mkdir -p "$TOOLS/bin"
  # Zig compiles its build runner on first use, four times faster in debug mode.
  export ZIG_DEBUG_CMD=1
  ln -sf "$TOOLS"/python/lib/python*/site-packages/ziglang/zig "$TOOLS/bin/zig"
}

run_apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq
    -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID != 0)); then command=(sudo "${command[@]}"); fi
  "${command[@]}" >/dev/null
}

install_missing_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || has_command sudo ||
    exit_with_error "run this as root, then try again: apt-get install ${missing[*]}"
  log_step "Installing missing packages: ${missing[*]}"
  # One unreachable source fails the update, but need not fail the install.
  run_apt_get update || true
  run_apt_get install -y --no-install-recommends "${missing[@]}"
}

# install_packages PACKAGE... installs the Debian packages that are missing.
install_packages() {
  if has_command apt-get; then
    run_with_lock apt install_missing_packages "$@"
  else
    log_step "This requires your system's equivalents of these Debian packages: $*"
  fi
}

install_sanitizer_packages() { install_packages clang-22 libclang-rt-22-dev llvm-22; }

run_pip() {
  [[ -x $PYTHON_BIN/pip ]] || python3 -m venv "$TOOLS/python"
  "$PYTHON_BIN/pip" --quiet --disable-pip-version-check "$@"
}

# install_pypi_packages PACKAGE... installs the pinned versions in build/tools.
install_pypi_packages() {
  require_python
  log_step "Installing from PyPI into build/tools, if missing: $*"
  run_with_lock pip run_pip install --constraint "$ROOT/.ci/constraints.txt" "$@"
}
