# Runs each fuzzer under libFuzzer.

require_test_dependencies
install_sanitizer_packages
"$ROOT/tests/stress/fuzz" "$@"
"$ROOT/tests/examples/fuzz" "$@"
