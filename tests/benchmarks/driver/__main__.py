"""The command line."""

import argparse
import shlex
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from . import (
    chart,
    executor_sections,
    library_sections,
    machine,
    queue_sections,
    report,
    sweep,
)
from .build import BUILD, ROOT, Builder
from .measure import Measurement, Method
from .model import BenchError, Result, Row, Section
from .scale import Scale

SECTIONS: dict[str, Callable[[Scale], Section | None]] = {
    "tree": queue_sections.define_tree,
    "hold-1m": queue_sections.define_hold_large,
    "hold-4096": queue_sections.define_hold_small,
    "roads-file": queue_sections.define_roads_file,
    "roads-grid": queue_sections.define_roads_grid,
    "uneven": queue_sections.define_uneven,
    "inject": queue_sections.define_inject,
    "jobs-throughput": executor_sections.define_throughput,
    "jobs-round-trip": executor_sections.define_round_trip,
    "health": executor_sections.define_health,
    "idle": library_sections.define_idle,
    "stranded": library_sections.define_stranded,
    "reuse": library_sections.define_reuse,
    "grouped": library_sections.define_grouped,
    "timeline": library_sections.define_timeline,
    "memory": library_sections.define_memory,
    "simulation": library_sections.define_simulation,
    "sweep-c": sweep.define_sweep,
    "sweep-languages-1000": sweep.define_bindings_small,
    "sweep-languages-1m": sweep.define_bindings_large,
}
NEW_YORK = ROOT.parent / "shared" / "data" / "NY.gr.xz"


def parse_positive_int(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"no such file: {text}")
    return Path(text).absolute()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run bench",
        description="Measures libtakeaway beside its peers.",
        epilog=f"Sections: {', '.join(SECTIONS)}.",
    )
    add = parser.add_argument
    add(
        "filters",
        nargs="*",
        metavar="SECTION[/ROW,...]",
        help="a section's name or its start, and patterns for its rows, as in hold-1m/task,std or 'tree/rust-*,crate' (default: all but the sweeps)",
    )
    add(
        "--repeats",
        type=parse_positive_int,
        help="interleaved runs of each row (7; sweeps: 3)",
    )
    add("--workers", type=parse_positive_int, default=2, help="the targets are for 2")
    add("--timing-only", action="store_true", help="skip rank error and peak memory")
    add("--quick", action="store_true", help="the short form of the sweeps")
    add("--smoke", action="store_true", help="only check answers: once, at tiny sizes")
    add("--roads", type=parse_existing_file, metavar="FILE.gr", help="a DIMACS graph")
    add(
        "--multiqueue",
        type=parse_existing_file,
        metavar="PROGRAM",
        help="its benchmark program",
    )
    add("--no-build", action="store_true", help="run the programs as last built")
    add("--docs", action="store_true", help="write the report to docs/benchmarks")
    return parser.parse_intermixed_args()


def choose_sections(filters: Sequence[str], smoke: bool) -> dict[str, list[str]]:
    """The patterns for the rows of each chosen section."""
    if not filters:
        return {
            name: ["*"] for name in SECTIONS if smoke or not name.startswith("sweep")
        }
    chosen: dict[str, list[str]] = {}
    for text in filters:
        start, _, rows = text.partition("/")
        names = [name for name in SECTIONS if name.startswith(start)]
        if not names:
            raise BenchError(f"no section '{start}'; there are {', '.join(SECTIONS)}")
        for name in names:
            chosen.setdefault(name, []).extend((rows or "*").split(","))
    return chosen


def choose_rows(
    section: Section, patterns: Sequence[str], builder: Builder
) -> list[Row]:
    rows = [row for row in section.rows if builder.is_available(row.program)]
    for pattern in patterns:
        if not any(fnmatchcase(row.key, pattern) for row in rows):
            keys = ", ".join(row.key for row in rows)
            raise BenchError(f"no row '{pattern}'; there are {keys}")
    return [row for row in rows if any(fnmatchcase(row.key, p) for p in patterns)]


def run_section(
    name: str, patterns: Sequence[str], options: argparse.Namespace, builder: Builder
) -> Result | None:
    usual_repeats = 1 if options.smoke else 3 if name.startswith("sweep") else 7
    road_file = options.roads or (NEW_YORK if NEW_YORK.is_file() else None)
    with tempfile.TemporaryDirectory() as directory:
        method = Method(
            builder,
            Path(directory),
            options.workers,
            options.repeats or usual_repeats,
            options.timing_only,
        )
        section = SECTIONS[name](Scale(method, road_file, options.smoke, options.quick))
        if section is None:
            return None
        return Measurement(method, name, section).run(
            choose_rows(section, patterns, builder)
        )


def write_report(
    results: Sequence[Result], options: argparse.Namespace, builder: Builder
) -> None:
    output_directory = (
        ROOT / "docs" / "benchmarks" if options.docs else BUILD / "report"
    )
    output_directory.mkdir(parents=True, exist_ok=True)
    charts = {
        r.name
        for r in results
        if chart.write_chart(r, output_directory / f"{r.name}.svg")
    }
    # Paths would say nothing to a reader on another machine.
    words = [Path(word).name if Path(word).is_file() else word for word in sys.argv[1:]]
    command = shlex.join(["./run", "bench", *words])
    only_sweeps = all(result.name.startswith("sweep") for result in results)
    path = output_directory / ("sweep.md" if only_sweeps else "figures.md")
    path.write_text(
        report.format_page(
            results, command, machine.describe_machine(builder, options.workers), charts
        )
    )
    print(f"\nThe report is {path}")


def main() -> None:
    options = parse_arguments()
    chosen = choose_sections(options.filters, options.smoke)
    builder = Builder(options.multiqueue, rebuild=not options.no_build)
    builder.build_native()
    results = []
    for index, (name, patterns) in enumerate(chosen.items(), 1):
        print(f"\n[{index}/{len(chosen)}] {name}", flush=True)
        start = time.monotonic()
        result = run_section(name, patterns, options, builder)
        if result is None:
            print("Skipped: it needs --roads, or the full sweep.")
            continue
        results.append(result)
        print(f"{result.section.title} ({time.monotonic() - start:.0f} s)\n")
        print(report.format_figures(result), flush=True)
    if options.smoke:
        print("\nEvery answer was right.")
    elif results:
        print(f"\n{report.format_targets(results, unmeasured=not options.filters)}")
        write_report(results, options, builder)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"\nbench: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
