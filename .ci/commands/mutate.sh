# Requires the models to detect each mutation of a copy of the core.

require_test_dependencies
CMAKE_GENERATOR=Ninja exec python3 -B "$ROOT/tests/model/mutate.py" "$@"
