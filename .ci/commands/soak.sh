# Runs the soak test at full length.

require_test_dependencies
exec "$ROOT/tests/stress/soak" "$@"
