# Cross-compiles with the pinned Zig, and runs the tests under qemu-user. The
# environment variable ARM64_LIBRARIES is a directory of unpacked arm64 packages.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

# 2.36 is the glibc of Debian 12. By default Zig emits debug information, and
# enables UBSan at -O0; both slow the build.
set(zig_options -target aarch64-linux-gnu.2.36 -g0 -fno-sanitize=undefined)
set(CMAKE_C_COMPILER zig cc ${zig_options})
set(CMAKE_CXX_COMPILER zig c++ ${zig_options})

set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH "$ENV{ARM64_LIBRARIES}")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(library_directory "$ENV{ARM64_LIBRARIES}/usr/lib/aarch64-linux-gnu")
set(ENV{PKG_CONFIG_LIBDIR} "${library_directory}/pkgconfig")
set(ENV{PKG_CONFIG_SYSROOT_DIR} "$ENV{ARM64_LIBRARIES}")
set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=${library_directory}")
