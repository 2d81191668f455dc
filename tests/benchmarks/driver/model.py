"""What a benchmark is made of: sections of rows, and targets on their figures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

Reply = dict[str, int]
Values = Mapping[str, int | str]
# For each row's key, the median of each column.
Figures = dict[str, dict[str, float]]

MIB = 1 << 20


class BenchError(Exception):
    """Ends the benchmark with a message."""


class Program(Enum):
    LIBRARY = "library"
    SIMULATION = "simulation"
    PEERS = "peers"
    VERIFIER = "verifier"
    RUST_PEERS = "rust-peers"
    RUST = "rust"
    GO = "go"
    ZIG = "zig"
    MULTIQUEUE = "multiqueue"


@dataclass(frozen=True)
class Row:
    """One benchmark program at one task."""

    key: str
    label: str
    program: Program
    request: str
    peer: bool = False
    # Each is tried, and the fastest is added to the request.
    settings: Sequence[str] = ()
    # Whether one more run logs its tasks, for the rank error.
    ranked: bool = False
    # If set, one more run in a new process holds peak memory against the limit.
    task_bytes: int | None = None
    workers: int | None = None
    # A slow peer that no target names runs in every third repeat only.
    reduced_repeats: bool = False


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    # None for a column that the extra runs of a row fill.
    read: Callable[[Reply], float] | None = None


RANK_MEAN = Column("rank_mean", "mean rank error")
RANK_P99 = Column("rank_p99", "p99 rank error")
COMPARISONS = Column("comparisons", "comparisons a task")
PEAK = Column("peak", "peak MiB")
PEAK_SHARE = Column("peak_share", "peak, % of limit")


@dataclass(frozen=True)
class Target:
    text: str
    # Raises KeyError if a row that it needs did not run.
    read: Callable[[Figures], float]
    bound: float
    at_least: bool
    unit: str = ""

    def get_value(self, figures: Figures) -> float | None:
        try:
            return self.read(figures)
        except KeyError:
            return None

    def is_met(self, value: float) -> bool:
        return value >= self.bound if self.at_least else value <= self.bound


@dataclass(frozen=True)
class Section:
    """Rows that are interleaved with each other. The first column is charted."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    # Added to every request; a row's own values win.
    values: Values = field(default_factory=dict)
    answer: Mapping[str, int] = field(default_factory=dict)
    targets: Sequence[Target] = ()
    # Multiplies the repeats of a section whose runs are short and noisy.
    repeat_factor: int = 1
    # Counts that hardly vary need one run.
    timed: bool = True
    charted: bool = True
    # A request small enough to take no memory, which starts a new process.
    warm_up: str = ""
    # Adds figures that depend on more than one row.
    derive: Callable[[Figures], None] | None = None
    # One preemption can spoil a mean rank error, so a target takes a median.
    logged_runs: Mapping[str, int] = field(default_factory=dict)
    # Sorts the table.
    greatest_first: Column | None = None


@dataclass(frozen=True)
class Result:
    name: str
    section: Section
    rows: Sequence[Row]
    figures: Figures
    # The setting that won, for each row that has any.
    settings: Mapping[str, str]
    repeats: int
