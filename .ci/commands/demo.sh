# Builds the shortest-paths example and runs it on the given arguments.

require_library_dependencies
install_packages xz-utils
log_step "Building the library and the example"
configure_tree demo -DTAKEAWAY_EXAMPLES=ON
build_targets demo shortest_paths
exec "$BUILD/demo/docs/examples/shortest_paths" "$@"
