"""Builds each program when it is first needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .model import BenchError, Program

SOURCES = Path(__file__).resolve().parents[1]
ROOT = SOURCES.parents[1]
BUILD = ROOT / "build" / "bench"
PREFIX = BUILD / "prefix"
NATIVE = BUILD / "tests" / "benchmarks"

# The bindings find the library through pkg-config, as a user's program would.
ENVIRONMENT = os.environ | {
    "CARGO_TARGET_DIR": str(BUILD / "cargo"),
    # Go's build cache ignores what pkg-config answers, but not this.
    "CGO_CPPFLAGS": f"-I{PREFIX / 'include'}",
    "LD_LIBRARY_PATH": str(PREFIX / "lib"),
    "PKG_CONFIG_PATH": str(PREFIX / "lib" / "pkgconfig"),
    # Only Zig's own build runner goes unoptimised, which saves a minute.
    "ZIG_DEBUG_CMD": "1",
}


def run_tool(*command: str | Path, directory: Path = ROOT) -> str:
    """Runs a tool quietly and returns its output."""
    if shutil.which(command[0]) is None:
        raise BenchError(f"{command[0]} is not installed; ./run bench installs it")
    done = subprocess.run(
        command,
        cwd=directory,
        env=ENVIRONMENT,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    if done.returncode != 0:
        raise BenchError(f"{done.stdout}{command[0]} failed in {directory}")
    return done.stdout


class Builder:
    def __init__(self, multiqueue: Path | None, rebuild: bool) -> None:
        self._rebuild = rebuild
        self._built = {Program.MULTIQUEUE: multiqueue} if multiqueue else {}

    def is_available(self, program: Program) -> bool:
        return program != Program.MULTIQUEUE or program in self._built

    def was_used(self, program: Program) -> bool:
        return program in self._built

    def get_path(self, program: Program) -> Path:
        if program not in self._built:
            self._built[program] = self._build(program)
        return self._built[program]

    def _build(self, program: Program) -> Path:
        cargo = ["cargo", "build", "--release", "--locked"]
        zig = ["zig", "build", "-Doptimize=ReleaseFast", "-Dcpu=baseline"]
        match program:
            case Program.RUST_PEERS:
                self._run_build("rust_peers", *cargo)
                return BUILD / "cargo" / "release" / "bench-rust-peers"
            case Program.RUST:
                self._run_build("rust_binding", *cargo)
                return BUILD / "cargo" / "release" / "bench-rust"
            case Program.GO:
                self._run_build("go", "go", "build", "-o", BUILD / "bench-go", ".")
                return BUILD / "bench-go"
            case Program.ZIG:
                self._run_build("zig", *zig, "--prefix", BUILD / "zig")
                return BUILD / "zig" / "bin" / "bench-zig"
            case _:
                return NATIVE / f"bench_{program.value}"

    def _run_build(self, directory: str, *command: str | Path) -> None:
        if self._rebuild:
            print(f"Building {directory}", file=sys.stderr)
            run_tool(*command, directory=SOURCES / directory)

    def build_native(self) -> None:
        """Builds and installs the library, which every other program needs."""
        if not self._rebuild:
            return
        print("Building the library and the C++ benchmark programs", file=sys.stderr)
        options = [
            "-DTAKEAWAY_BENCHMARKS=ON",
            f"-DCMAKE_INSTALL_PREFIX={PREFIX}",
            "-DCMAKE_INSTALL_LIBDIR=lib",
        ]
        targets = ["bench_library", "bench_simulation", "bench_peers", "bench_verifier"]
        run_tool("cmake", "-S", ROOT, "-B", BUILD, *options)
        run_tool("cmake", "--build", BUILD, f"-j{count_cores()}", "--target", *targets)
        run_tool("cmake", "--install", BUILD)


def count_cores() -> int:
    return len(os.sched_getaffinity(0))
