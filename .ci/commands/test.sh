# Tests the optimised library, the examples and the bindings.

test_library() {
  require_test_dependencies
  build_and_test test
}
test_rust() { check_binding rust test; }
test_go() { check_binding go test; }
test_zig() { check_binding zig test; }

run_parts test "library rust go zig" "$@"
