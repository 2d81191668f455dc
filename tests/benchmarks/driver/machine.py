"""The hardware, and the versions of the tools and peers that ran."""

import platform
import re
from pathlib import Path

from .build import NATIVE, SOURCES, Builder, count_cores, run_tool
from .model import Program

CRATES = ["crossbeam-deque", "takeaway", "tokio"]


def describe_processor() -> str:
    """With its family and model: a hypervisor may give all generations one name."""
    found = re.search(
        r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)",
        Path("/proc/cpuinfo").read_text(),
    )
    return found.expand(r"\3 (family \1, model \2)") if found else platform.machine()


def describe_machine(builder: Builder, workers: int) -> list[str]:
    versions = (NATIVE / "versions.txt").read_text().splitlines()
    if builder.was_used(Program.RUST_PEERS):
        lock = (SOURCES / "rust_peers" / "Cargo.lock").read_text()
        locked = dict(re.findall(r'name = "(.*)"\nversion = "(.*)"', lock))
        versions += [f"{crate} crate {locked[crate]}" for crate in CRATES]
        versions.append(f"Rust {run_tool('rustc', '--version').split()[1]}")
    if builder.was_used(Program.GO):
        versions.append(run_tool("go", "env", "GOVERSION").strip().replace("go", "Go "))
    if builder.was_used(Program.ZIG):
        versions.append(f"Zig {run_tool('zig', 'version').strip()}")
    return [
        f"Hardware: {describe_processor()}, {count_cores()} cores, Linux {platform.release()}",
        f"Workers: {workers}, unless a row says otherwise",
        f"Versions: {', '.join(versions)}",
    ]
