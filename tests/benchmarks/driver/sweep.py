"""The search for pathological cases: each case against plain hold at its backlog and task size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from . import targets
from .build import count_cores
from .model import (
    PEAK,
    PEAK_SHARE,
    RANK_MEAN,
    RANK_P99,
    Column,
    Figures,
    Program,
    Row,
    Section,
    Target,
)
from .queue_sections import BINDINGS, NS_PER_TASK, TASK_BYTES, solve_hold
from .scale import Scale

# In the order of KeyPattern::Kind, and of TQ_KEY_U32 onwards.
PATTERNS = ["hold", "equal", "sorted", "reversed", "clustered", "scales", "scattered"]
KEY_TYPES = ["u32", "u64", "i32", "i64", "f32", "f64"]
UNORDERED = ["lifo", "fifo"]
# Replaying a longer log takes many seconds.
MAX_RANKED_BACKLOG = 1_000_000
COST = Column("cost", "times hold")
COST_TARGET = targets.require_worst("the worst case, over hold", COST.key, 3, "x")


@dataclass(frozen=True)
class Case:
    backlog: int
    size: int = 8
    order: str = "u32"
    pattern: str = "hold"
    workers: int = 2
    interface: str = "task"
    fan_out: int = 1
    spin_ns: int = 0

    @property
    def key(self) -> str:
        words = [f"n{self.backlog}", f"{self.size}B", self.order, self.pattern]
        words += [f"w{self.workers}", self.interface]
        words += [f"fan{self.fan_out}"] * (self.fan_out > 1)
        words += [f"{self.spin_ns}ns"] * (self.spin_ns > 0)
        return "-".join(words)

    def get_baseline(self) -> Case:
        """Hold by key, or by the comparator for a case that uses one."""
        order = "compare" if self.order == "compare" else "u32"
        return Case(self.backlog, max(self.size, 4), order)

    def make_row(self, pushes: int) -> Row:
        if self.spin_ns:
            pushes = min(pushes, 50_000_000 // self.spin_ns)
        values = {
            "backlog": self.backlog,
            "pushes": max(pushes, self.backlog),
            "size": self.size,
            "key_type": KEY_TYPES.index(self.order) + 1
            if self.order in KEY_TYPES
            else 0,
            "compare": int(self.order == "compare"),
            "fifo": int(self.order == "fifo"),
            "pattern": PATTERNS.index(self.pattern),
            "fan_out": self.fan_out,
            "spin_ns": self.spin_ns,
        }
        return Row(
            self.key,
            self.key,
            Program.LIBRARY,
            " ".join(
                [f"sweep {self.interface}", *(f"{k}={v}" for k, v in values.items())]
            ),
            ranked=self.order not in UNORDERED and self.backlog <= MAX_RANKED_BACKLOG,
            task_bytes=self.size * (self.backlog + self.fan_out * self.workers),
            workers=self.workers,
        )


def generate_quick_cases(base: Case) -> Iterator[Case]:
    """One change at a time, but for the patterns, which meet the comparator too."""
    for order, pattern in product(["u32", "compare"], PATTERNS):
        yield replace(base, order=order, pattern=pattern)
    for order in ["f64", *UNORDERED]:
        yield replace(base, order=order)
    for workers in [1, 64]:
        yield replace(base, workers=workers)
    yield replace(base, size=1, order="compare")
    yield replace(base, size=100)
    yield replace(base, interface="spans")
    yield replace(base, fan_out=min(64, base.backlog))


def generate_more_cases(base: Case) -> Iterator[Case]:
    for order, pattern in product(KEY_TYPES[1:], ["hold", "clustered"]):
        yield replace(base, order=order, pattern=pattern)
    for size, order in product([4, 7, 16, 32, 256], ["u32", "lifo"]):
        yield replace(base, size=size, order=order)
    for size, order in product([1, 3], UNORDERED):
        yield replace(base, size=size, order=order)
    for pattern in ["equal", "reversed"]:
        yield replace(base, size=256, pattern=pattern)
        yield replace(base, workers=8, pattern=pattern)
    for workers, order in product([4, 64], ["u32", "compare", "lifo"]):
        yield replace(base, workers=workers, order=order)
    yield replace(base, interface="next")
    # Any more children would make it a case of a larger backlog.
    yield replace(base, fan_out=min(4096, base.backlog))
    if base.backlog <= 1000:
        for spin_ns in [1000, 100_000]:
            yield replace(base, spin_ns=spin_ns)


def list_cases(scale: Scale) -> list[Case]:
    found: list[Case] = []
    if scale.smoke or scale.quick:
        for backlog in [1000] if scale.smoke else [10, 1000, 100_000]:
            found += generate_quick_cases(Case(backlog))
    else:
        for backlog in [10, 1000, 100_000, 1_000_000]:
            found += [
                *generate_quick_cases(Case(backlog)),
                *generate_more_cases(Case(backlog)),
            ]
        found += generate_quick_cases(Case(10_000_000))
    return list(
        dict.fromkeys(each for case in found for each in (case.get_baseline(), case))
    )


def define_sweep(scale: Scale) -> Section:
    chosen = list_cases(scale)

    def add_costs(figures: Figures) -> None:
        for case in chosen:
            if {case.key, case.get_baseline().key} <= figures.keys():
                work = case.spin_ns / min(case.workers, count_cores())
                base = figures[case.get_baseline().key]["ns"] + work
                figures[case.key][COST.key] = figures[case.key]["ns"] / base

    def make_growth_target(order: str) -> Target:
        large, small = Case(10_000_000, order=order), Case(1_000_000, order=order)
        text = f"{order}: a backlog of 10M over one of 1M"
        return targets.require_within(text, large.key, [small.key], 7 / 6)

    return Section(
        "sweep: backlog, task size, order, key pattern, workers, interface, fan-out, duration",
        [NS_PER_TASK, COST, RANK_MEAN, RANK_P99, PEAK, PEAK_SHARE],
        [case.make_row(scale.choose_size(1 << 19, 1 << 12)) for case in chosen],
        warm_up="backlog=1 pushes=1 fan_out=1",
        charted=False,
        derive=add_costs,
        greatest_first=COST,
        targets=[
            COST_TARGET,
            targets.PEAK_MEMORY,
            make_growth_target("u32"),
            make_growth_target("compare"),
        ],
    )


def define_bindings(scale: Scale, backlog: int) -> Section:
    """Hold through each language, from 1 to 64 workers."""
    count = min(backlog * 2000, max(2 * backlog, scale.choose_size(1 << 19, 1 << 12)))
    values, answer = solve_hold(scale, backlog, count)
    rows = [
        Row(
            key := f"{program.value}-{interface}-w{workers}",
            key,
            program,
            f"hold {interface}",
            ranked=True,
            task_bytes=TASK_BYTES * backlog if program == Program.LIBRARY else None,
            workers=workers,
        )
        for program, interface, workers in product(
            [Program.LIBRARY, *BINDINGS], ["task", "spans"], [1, 2, 8, 64]
        )
    ]

    def add_costs(figures: Figures) -> None:
        for key, row in figures.items():
            if (base := figures.get(f"{key.partition('-')[0]}-task-w2")) is not None:
                row[COST.key] = row["ns"] / base["ns"]

    return Section(
        f"sweep: hold in each language, with a backlog of {backlog:,}, over its time per task on 2 workers",
        [NS_PER_TASK, COST, RANK_MEAN, RANK_P99, PEAK],
        rows,
        values=values,
        answer=answer,
        warm_up="backlog=1 horizon=0",
        charted=False,
        derive=add_costs,
        greatest_first=COST,
        targets=[COST_TARGET],
    )


def define_bindings_small(scale: Scale) -> Section:
    return define_bindings(scale, 1000)


def define_bindings_large(scale: Scale) -> Section | None:
    return None if scale.smoke or scale.quick else define_bindings(scale, 1_000_000)
