# Compares the ABI with its baseline, or with `update` replaces the baseline.

require_library_dependencies
install_packages abigail-tools
exec "$ROOT/tests/abi/baseline.sh" "${1:-check}"
