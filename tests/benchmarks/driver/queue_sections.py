"""The queue's throughput beside its peers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from . import targets
from .model import (
    COMPARISONS,
    PEAK,
    PEAK_SHARE,
    RANK_MEAN,
    RANK_P99,
    Column,
    Program,
    Row,
    Section,
    Target,
    Values,
)
from .scale import Scale
from .targets import require_at_least, require_at_most, require_faster, require_within

INTERFACES = {
    "task": "per task (execute)",
    "next": "per task (next)",
    "spans": "spans",
}
PER_TASK = ["task", "next"]
BINDINGS = {Program.RUST: "Rust", Program.ZIG: "Zig", Program.GO: "Go"}
CRATE = "takeaway crate"
STD = "std::priority_queue"
NS_PER_TASK = Column("ns", "ns a task", lambda r: r["ns"] / r["tasks"])
TASK_BYTES = 8


def make_batch_settings(*sizes: int) -> list[str]:
    return [f"batch={size}" for size in sizes]


def make_c_rows(
    workload: str, ranked: bool = False, task_bytes: int | None = None
) -> list[Row]:
    return [
        Row(
            key,
            f"C, {label}",
            Program.LIBRARY,
            f"{workload} {key}",
            ranked=ranked,
            task_bytes=task_bytes,
        )
        for key, label in INTERFACES.items()
    ]


def make_binding_rows(workload: str, ranked: bool = False) -> list[Row]:
    return [
        Row(
            f"{program.value}-{key}",
            f"{name}, {label}",
            program,
            f"{workload} {key}",
            ranked=ranked,
        )
        for program, name in BINDINGS.items()
        for key, label in [("task", "per task"), ("spans", "spans")]
    ]


def make_peer_row(
    label: str,
    program: Program,
    request: str,
    settings: Sequence[str] = (),
    ranked: bool = False,
) -> Row:
    """A peer's key is its variant."""
    return Row(request.split()[1], label, program, request, True, settings, ranked)


def make_tbb_heap_row(workload: str) -> Row:
    label = "oneTBB concurrent_priority_queue"
    return replace(
        make_peer_row(label, Program.PEERS, f"{workload} tbb", ranked=True),
        reduced_repeats=True,
    )


def make_multiqueue_row(workload: str) -> Row:
    settings = [f"queues={n} stickiness={s}" for n in (4, 8) for s in (256, 1024)]
    return make_peer_row(
        "MultiQueue", Program.MULTIQUEUE, f"{workload} multiqueue", settings, True
    )


def make_binding_targets(go_peer: str, go_peer_name: str) -> list[Target]:
    found = []
    for key, label, c_keys in [
        ("task", "per task", PER_TASK),
        ("spans", "spans", ["spans"]),
    ]:
        found.append(
            require_faster(
                f"Rust, {label}, over the {CRATE}", [f"rust-{key}"], "crate", 2
            )
        )
        for program, name in BINDINGS.items():
            times = 2 if program == Program.GO else 1.2
            text = f"{name}, {label}, time over C's"
            found.append(require_within(text, f"{program.value}-{key}", c_keys, times))
        found.append(
            require_faster(
                f"Go, {label}, over {go_peer_name}", [f"go-{key}"], go_peer, 5
            )
        )
    return found


def define_tree(scale: Scale) -> Section:
    depth = scale.choose_size(22, 12)
    return Section(
        f"tree: {2 ** (depth + 1) - 1:,} empty tasks, no priorities",
        [NS_PER_TASK, PEAK, PEAK_SHARE],
        [
            *make_c_rows("tree", task_bytes=TASK_BYTES * depth),
            *make_binding_rows("tree"),
            make_peer_row(
                "crossbeam-deque, LIFO", Program.RUST_PEERS, "tree crossbeam"
            ),
            make_peer_row(
                CRATE,
                Program.RUST_PEERS,
                "tree crate",
                make_batch_settings(64, 256, 1024, 4096),
            ),
            make_peer_row("oneTBB feeder", Program.PEERS, "tree tbb"),
            make_peer_row("Go channel pool", Program.GO, "tree channel"),
            Row(
                "channel-slices",
                "Go channel pool of slices",
                Program.GO,
                "tree channel",
                peer=True,
                settings=make_batch_settings(64, 512, 4096),
            ),
        ],
        values={"depth": depth},
        answer={"tasks": 2 ** (depth + 1) - 1},
        warm_up="depth=1",
        targets=[
            require_faster("spans, over crossbeam-deque", ["spans"], "crossbeam", 3),
            require_faster("per task, over crossbeam-deque", PER_TASK, "crossbeam", 1),
            require_faster("per task, over oneTBB's feeder", PER_TASK, "tbb", 15),
            *make_binding_targets("channel", "a channel pool of single tasks"),
            targets.PEAK_MEMORY,
        ],
    )


def solve_hold(scale: Scale, backlog: int, count: int) -> tuple[Values, dict[str, int]]:
    """The values of a request, and its answer."""
    answer = scale.method.query_verifier(f"hold answer backlog={backlog} count={count}")
    return {"backlog": backlog, "horizon": answer.pop("horizon")}, answer


def define_hold(
    scale: Scale, backlog: int, crate_batches: list[str], own_targets: list[Target]
) -> Section:
    values, answer = solve_hold(scale, backlog, scale.choose_size(1 << 22, 1 << 15))
    task_bytes = TASK_BYTES * backlog
    return Section(
        f"hold: {answer['tasks']:,} tasks by priority, with a backlog of {backlog:,}",
        [
            NS_PER_TASK,
            RANK_MEAN,
            RANK_P99,
            replace(
                COMPARISONS,
                title=f"{COMPARISONS.title} (log2 n: {math.log2(backlog):.0f})",
            ),
            PEAK,
            PEAK_SHARE,
        ],
        [
            *make_c_rows("hold", True, task_bytes),
            Row(
                "compare",
                "C, comparator, per task",
                Program.LIBRARY,
                "hold task compare=1",
                ranked=True,
                task_bytes=task_bytes,
            ),
            *make_binding_rows("hold", ranked=True),
            make_peer_row(f"{STD}, one thread", Program.PEERS, "hold std", ranked=True),
            make_multiqueue_row("hold"),
            make_peer_row(CRATE, Program.RUST_PEERS, "hold crate", crate_batches, True),
            make_tbb_heap_row("hold"),
            make_peer_row(
                "Go locked container/heap", Program.GO, "hold heap", ranked=True
            ),
        ],
        values=values,
        answer=answer,
        warm_up="backlog=1 horizon=0",
        targets=[
            *own_targets,
            *make_binding_targets("heap", "a locked heap"),
            targets.PEAK_MEMORY,
        ],
    )


def make_key_targets(over_std: float, over_multiqueue: float) -> list[Target]:
    return [
        require_faster(f"key, per task, over {STD}", PER_TASK, "std", over_std),
        require_faster(
            "key, per task, over MultiQueue", PER_TASK, "multiqueue", over_multiqueue
        ),
    ]


def define_hold_large(scale: Scale) -> Section:
    own_targets = [
        *make_key_targets(8, 4),
        Target(
            "key, per task, mean rank error",
            lambda f: targets.find_fastest(f, PER_TASK)[RANK_MEAN.key],
            200,
            False,
        ),
        require_faster(f"comparator, over {STD}", ["compare"], "std", 4),
        require_at_most("comparator, mean rank error", "compare", RANK_MEAN.key, 200),
    ]
    # 8,192 is the crate's limit, and each halving about doubles its time.
    section = define_hold(
        scale,
        scale.choose_size(1 << 20, 1 << 13),
        make_batch_settings(4096, 8192),
        own_targets,
    )
    return replace(section, logged_runs=dict.fromkeys([*PER_TASK, "compare"], 3))


def define_hold_small(scale: Scale) -> Section:
    return define_hold(
        scale,
        scale.choose_size(4096, 64),
        make_batch_settings(256, 1024, 4096, 8192),
        make_key_targets(2, 3),
    )


def define_roads(scale: Scale, name: str, graph: str, repeat_factor: int) -> Section:
    answer = scale.method.query_verifier(f"roads answer {graph}")
    nodes = answer.pop("nodes")
    return Section(
        f"roads: shortest paths on {name}, {nodes:,} nodes",
        [
            Column("ns", "ns a node", lambda r: r["ns"] / nodes),
            Column("visits", "visits a node", lambda r: r["visits"] / nodes),
            RANK_MEAN,
            RANK_P99,
        ],
        [
            *make_c_rows("roads", ranked=True),
            make_peer_row(
                f"Dijkstra on {STD}", Program.PEERS, "roads std", ranked=True
            ),
            make_peer_row(
                "the demo's Dijkstra (branch-free heap)", Program.PEERS, "roads demo"
            ),
            make_multiqueue_row("roads"),
            make_tbb_heap_row("roads"),
        ],
        values=dict([graph.split("=")]),
        answer=answer,
        repeat_factor=repeat_factor,
        targets=[
            require_faster(f"spans, over Dijkstra on {STD}", ["spans"], "std", 3.5),
            require_at_most("spans, visits a node", "spans", "visits", 1.15),
        ],
    )


def define_roads_file(scale: Scale) -> Section | None:
    if scale.road_file is None:
        return None
    # A request cannot hold a path with spaces. The suffix selects the decoder.
    link = scale.method.directory / "".join(scale.road_file.name.split()).replace(
        "=", ""
    )
    link.symlink_to(scale.road_file.resolve())
    return define_roads(scale, scale.road_file.name, f"file={link.name}", 3)


def define_roads_grid(scale: Scale) -> Section:
    return define_roads(
        scale, "a generated grid", f"side={scale.choose_size(2000, 100)}", 1
    )


def define_uneven(scale: Scale) -> Section:
    workers = scale.method.workers
    return Section(
        "uneven: tasks of 1 us to 10 ms, all pushed by one task",
        [
            Column(
                "efficiency",
                "efficiency, %",
                lambda r: 100 * r["work_ns"] / (workers * r["ns"]),
            )
        ],
        [
            *make_c_rows("uneven"),
            make_peer_row("oneTBB feeder", Program.PEERS, "uneven tbb"),
        ],
        values={"longest_us": 10_000, "each_ms": scale.choose_size(100, 10)},
        charted=False,
        targets=[
            require_at_least("per task, efficiency", "task", "efficiency", 97, "%"),
            require_at_least("spans, efficiency", "spans", "efficiency", 97, "%"),
        ],
    )


def define_inject(scale: Scale) -> Section:
    count = scale.choose_size(1 << 22, 1 << 12)
    return Section(
        f"inject: one outside thread hands {count:,} tasks singly to one worker",
        [Column("ns", "ns a task", lambda r: r["ns"] / count)],
        [
            Row(
                "enqueuer", "C, enqueuer", Program.LIBRARY, "inject enqueuer", workers=1
            ),
            Row("submit", "C, submit", Program.LIBRARY, "inject submit", workers=1),
            make_peer_row(
                "crossbeam Injector",
                Program.RUST_PEERS,
                "inject crossbeam",
                make_batch_settings(1, 32, 64),
            ),
        ],
        values={"count": count},
        answer={"sum": count * (count - 1) // 2},
        targets=[
            require_faster(
                "enqueuer, over crossbeam's Injector", ["enqueuer"], "crossbeam", 2
            ),
            require_faster(
                "submit, over crossbeam's Injector", ["submit"], "crossbeam", 1
            ),
        ],
    )
