"""What the library add_costs by itself: at rest, in memory, and for each feature."""

from . import targets
from .model import (
    MIB,
    PEAK,
    PEAK_SHARE,
    RANK_MEAN,
    RANK_P99,
    Column,
    Figures,
    Program,
    Reply,
    Row,
    Section,
    Target,
)
from .queue_sections import NS_PER_TASK, TASK_BYTES, solve_hold
from .scale import Scale
from .targets import require_at_least, require_at_most

LIBRARY = Program.LIBRARY


def define_idle(scale: Scale) -> Section:
    return Section(
        "idle: a started queue with little or nothing to do",
        [
            Column("cpu", "% of a core", lambda r: 100 * r["cpu_ns"] / r["ns"]),
            Column("wakes", "wake-ups a second", lambda r: 1e9 * r["wakes"] / r["ns"]),
        ],
        [
            Row("none", "no task", LIBRARY, "idle server"),
            Row("trickle", "one task a millisecond", LIBRARY, "idle server trickle=1"),
        ],
        values={"ticks": scale.choose_size(200, 10)},
        charted=False,
        targets=[
            require_at_most("wake-ups with no task", "none", "wakes", 0),
            require_at_most("CPU at one task a millisecond", "trickle", "cpu", 3, "%"),
        ],
    )


def define_stranded(scale: Scale) -> Section:
    return Section(
        "stranded: a task pushes a child, then blocks until the child starts",
        [Column("delay", "p99 delay, ms", lambda r: r["p99_ns"] / 1e6)],
        [
            Row(
                "rested",
                "at once, after 4 ms of rest",
                LIBRARY,
                "stranded server rest_us=4000 work_us=0",
            ),
            Row(
                "busy",
                "after 2 ms of work",
                LIBRARY,
                "stranded server rest_us=0 work_us=2000",
            ),
        ],
        values={"count": scale.choose_size(101, 3)},
        charted=False,
        targets=[targets.require_worst("p99 delay", "delay", 1, " ms")],
    )


def define_reuse(scale: Scale) -> Section:
    return Section(
        "reuse: submit one small task and run, on one queue",
        [Column("us", "us a run", lambda r: r["ns"] / r["tasks"] / 1e3)],
        [Row("run", "submit and run", LIBRARY, "reuse run")],
        values={"count": scale.choose_size(20_000, 100)},
        charted=False,
        targets=[require_at_most("a run of one task", "run", "us", 5, " us")],
    )


def define_grouped(scale: Scale) -> Section:
    count = scale.choose_size(1 << 20, 1 << 12)
    lookups = [1, 8, 32]

    def add_gains(figures: Figures) -> None:
        for n in lookups:
            if {f"mixed-{n}", f"grouped-{n}"} <= figures.keys():
                gain = targets.compute_ratio(figures, [f"mixed-{n}"], [f"grouped-{n}"])
                figures[f"grouped-{n}"]["gain"] = gain

    return Section(
        "grouped: spans of 8 kinds of task, each with its own code and 16 KiB table",
        [
            Column("ns", "ns a task", lambda r: r["ns"] / count),
            Column("gain", "times faster"),
        ],
        [
            Row(
                f"{key}-{n}",
                f"{label}, lookups a task: {n}",
                LIBRARY,
                f"grouped spans lookups={n} grouped={flag}",
            )
            for n in lookups
            for flag, (key, label) in enumerate(
                [("mixed", "mixed"), ("grouped", "TQ_GROUPED")]
            )
        ],
        values={"count": count},
        charted=False,
        derive=add_gains,
    )


def define_timeline(scale: Scale) -> Section:
    def compute_cost(figures: Figures) -> float:
        return 100 * (targets.compute_ratio(figures, ["on"], ["off"]) - 1)

    return Section(
        "timeline: its cost on tasks of 1 us",
        [NS_PER_TASK],
        [
            Row("off", "timeline off", LIBRARY, "uneven task"),
            Row("on", "timeline on", LIBRARY, "uneven task timeline=1"),
        ],
        values={"longest_us": 1, "each_ms": scale.choose_size(100, 2)},
        repeat_factor=2,
        charted=False,
        targets=[Target("the timeline's cost", compute_cost, 5, False, "%")],
    )


def define_memory(scale: Scale) -> Section:
    count = scale.choose_size(10_000_000, 100_000)

    def compute_released_percent(reply: Reply) -> float:
        taken = reply["full_bytes"] - reply["before_bytes"]
        return 100 * (reply["full_bytes"] - reply["after_bytes"]) / taken

    orders = [
        ("unordered", "no priorities", "burst unordered"),
        ("key", "key", "burst ordered"),
        ("compare", "comparator", "burst ordered compare=1"),
    ]
    return Section(
        f"memory: a burst of {count:,} tasks, {TASK_BYTES * count / MIB:.0f} MiB in all",
        [Column("returned", "returned, %", compute_released_percent), PEAK, PEAK_SHARE],
        [
            Row(key, label, LIBRARY, request, task_bytes=TASK_BYTES * count)
            for key, label, request in orders
        ],
        values={"count": count},
        warm_up="count=1",
        timed=False,
        charted=False,
        targets=[
            targets.PEAK_MEMORY,
            *(
                require_at_least(f"{label}, memory returned", key, "returned", 90, "%")
                for key, label, _ in orders
            ),
        ],
    )


def define_simulation(scale: Scale) -> Section:
    values, answer = solve_hold(
        scale, scale.choose_size(1 << 18, 1 << 12), scale.choose_size(1 << 20, 1 << 14)
    )
    counts = [2, 4, 8, 16, 32, 64]

    def make_rate_column(name: str) -> Column:
        return Column(
            name, f"{name} in 1,000 tasks", lambda r: 1000 * r[name] / r["tasks"]
        )

    def require_constant_rate(name: str) -> Target:
        # From 4 workers, since a worker with one peer has less to look at.
        def compute_growth(figures: Figures) -> float:
            return max(figures[str(n)][name] for n in counts) / figures["4"][name]

        return Target(
            f"{name} a task, the most over 4 workers'", compute_growth, 2, False, "x"
        )

    def compute_error_per_worker(figures: Figures) -> float:
        return max(figures[str(n)][RANK_MEAN.key] / n for n in counts)

    return Section(
        "A simulation of many cores: hold, on polled workers that one thread steps in turn",
        [
            RANK_MEAN,
            RANK_P99,
            *map(make_rate_column, ["refreshes", "peeks", "steals", "rescues"]),
        ],
        [
            Row(
                f"{n}{suffix}",
                f"{n} workers{note}",
                Program.SIMULATION,
                f"hold polled lopsided={flag}",
                ranked=True,
                workers=n,
            )
            for flag, (suffix, note) in enumerate(
                [("", ""), ("-lopsided", ", every seed on one")]
            )
            for n in counts
        ],
        values={**values, "task_ns": 50},
        answer=answer,
        timed=False,
        charted=False,
        targets=[
            require_constant_rate("refreshes"),
            require_constant_rate("peeks"),
            # The bound of hold on 2 workers, scaled.
            Target(
                "mean rank error over workers, the most",
                compute_error_per_worker,
                100,
                False,
            ),
        ],
    )
