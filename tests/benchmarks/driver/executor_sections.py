"""The dedicated executor beside Tokio and libuv's pool."""

from .build import count_cores
from .model import Column, Program, Row, Section, Target
from .scale import Scale
from .targets import require_at_most, require_faster


def define_jobs(
    title: str, variant: str, count: int, c_speedup: float, rust_speedup: float
) -> Section:
    request = f"jobs {variant}"
    inside = f"{request} inside=1"
    return Section(
        title,
        [Column("ns", "ns a job", lambda r: r["ns"] / count)],
        [
            Row("c", "C", Program.LIBRARY, request),
            Row("rust", "Rust", Program.RUST, request),
            Row("tokio", "Tokio", Program.RUST_PEERS, request, peer=True),
            Row("libuv", "libuv's pool", Program.PEERS, request, peer=True),
            Row("c-inside", "C, from inside a job", Program.LIBRARY, inside),
            Row(
                "tokio-inside",
                "Tokio, from inside a task",
                Program.RUST_PEERS,
                inside,
                peer=True,
            ),
        ],
        values={"count": count},
        answer={"sum": count * (count - 1) // 2},
        targets=[
            require_faster("C, over Tokio", ["c"], "tokio", c_speedup),
            require_faster("Rust, over Tokio", ["rust"], "tokio", rust_speedup),
        ],
    )


def define_throughput(scale: Scale) -> Section:
    count = scale.choose_size(500_000, 5000)
    title = f"jobs: an outside thread spawns {count:,} empty jobs and awaits them all"
    return define_jobs(title, "throughput", count, c_speedup=8, rust_speedup=3)


def define_round_trip(scale: Scale) -> Section:
    count = scale.choose_size(20_000, 100)
    title = f"jobs: an outside thread spawns a job and awaits it, {count:,} times"
    return define_jobs(title, "round_trip", count, c_speedup=2, rust_speedup=2)


def define_health(scale: Scale) -> Section:
    busy = count_cores()
    return Section(
        "health: a thread wakes every 1 ms while every core runs 10-100 ms jobs",
        [Column("late", "p99 lateness, ms", lambda r: r["p99_ns"] / 1e6)],
        [
            Row(
                "executor", "executor", Program.LIBRARY, "health executor", workers=busy
            ),
            Row(
                "tokio", "Tokio", Program.RUST_PEERS, "health tokio", True, workers=busy
            ),
            Row(
                "libuv",
                "libuv's pool",
                Program.PEERS,
                "health libuv",
                True,
                workers=busy,
            ),
            Row(
                "children",
                "Rust, a job's Tokio children",
                Program.RUST,
                "health children",
                workers=busy,
            ),
            Row(
                "tokio-children",
                "a second Tokio runtime, at nice +10",
                Program.RUST_PEERS,
                "health children",
                peer=True,
                workers=busy,
            ),
            Row("go", "Go, executor", Program.GO, "health executor", workers=busy),
            Row(
                "goroutines",
                "a pool of goroutines",
                Program.GO,
                "health goroutines",
                peer=True,
                workers=busy,
            ),
        ],
        values={"count": 200 * busy, "ticks": scale.choose_size(300, 100)},
        answer={"busy_throughout": 1},
        targets=[
            require_at_most("p99 lateness", "executor", "late", 0.5, " ms"),
            Target(
                "p99 lateness with Tokio children, of a second runtime's",
                lambda f: f["children"]["late"] / f["tokio-children"]["late"],
                bound=1,
                at_least=False,
                unit="x",
            ),
        ],
    )
