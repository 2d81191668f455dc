# Runs the models with twenty times the executions of the quick form.

require_test_dependencies
configure_test_tree test
build_targets test model_test
exec "$BUILD/test/tests/model/model_test" --effort=20 "$@"
