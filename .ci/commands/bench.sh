# Installs the peer libraries, and runs the benchmark driver.

require_library_dependencies
install_packages libtbb-dev libuv1-dev xz-utils
require_rust
require_go
require_zig
exec "$ROOT/tests/benchmarks/bench" "$@"
