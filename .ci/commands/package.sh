# Creates a .deb and a tarball in build/package.

# create_package GENERATOR LIBDIR [CMAKE_OPTION...]
create_package() {
  configure_tree packaging -DCMAKE_INSTALL_PREFIX=/usr \
    -DCMAKE_INSTALL_LIBDIR:PATH="$2" "${@:3}"
  build_targets packaging all
  cpack --config "$BUILD/packaging/CPackConfig.cmake" -G "$1" >/dev/null
}

require_library_dependencies
install_packages dpkg-dev file
if has_command dpkg-architecture; then
  libdir=lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
  # The compiler's libstdc++ can be newer than the distribution's, on which the
  # .deb depends. Link the distribution's first, and only the functions that it
  # lacks statically. The exception runtime must stay shared with the program,
  # since the library catches exceptions from callbacks.
  runtime="-DCMAKE_CXX_STANDARD_LIBRARIES=/usr/$libdir/libstdc++.so.6 -static-libstdc++"
  create_package TGZ lib "$runtime"
  create_package DEB "$libdir" "$runtime"
else
  create_package TGZ lib
  log_step "Skipping the .deb, which requires dpkg-dev"
fi
mkdir -p "$BUILD/package"
mv -v "$BUILD"/packaging/packages/libtakeaway* "$BUILD/package"
