"""Runs a section: tunes the peers, interleaves the rows and checks every answer."""

import statistics
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from .build import Builder
from .model import (
    COMPARISONS,
    MIB,
    PEAK,
    PEAK_SHARE,
    RANK_MEAN,
    RANK_P99,
    BenchError,
    Figures,
    Program,
    Reply,
    Result,
    Row,
    Section,
)
from .process import BenchmarkProcess

MAX_CONCURRENT_LOGS = 4
# A peer's setting is tried three times, or once if it takes this long.
LONG_RUN_NS = 250_000_000


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text}"[:120], end="", file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Method:
    builder: Builder
    # For the logs and other files that requests name.
    directory: Path
    workers: int
    repeats: int
    timing_only: bool

    def start_program(
        self, program: Program
    ) -> AbstractContextManager[BenchmarkProcess]:
        return closing(BenchmarkProcess(self.builder.get_path(program), self.directory))

    def query_verifier(self, request: str) -> Reply:
        with self.start_program(Program.VERIFIER) as verifier:
            return verifier.send_request(request)


class Measurement:
    def __init__(self, method: Method, name: str, section: Section) -> None:
        self._method = method
        self._name = name
        self._section = section
        self._running: dict[str, BenchmarkProcess] = {}
        self._settings: dict[str, str] = {}

    def run(self, rows: Sequence[Row]) -> Result:
        section = self._section
        repeats = self._method.repeats * section.repeat_factor if section.timed else 1
        with ExitStack() as stack:
            started: dict[Program, BenchmarkProcess] = {}
            for row in rows:
                if row.program not in started:
                    started[row.program] = stack.enter_context(
                        self._method.start_program(row.program)
                    )
                self._running[row.key] = started[row.program]
            for row in rows:
                if row.settings:
                    self._settings[row.key] = self._find_best_setting(row)
            figures = self._interleave(rows, repeats)
            if not self._method.timing_only:
                for key, ranks in self._measure_rank_errors(rows).items():
                    figures[key] |= ranks
                for row in rows:
                    figures[row.key] |= self._measure_peak_memory(row)
        if section.derive:
            section.derive(figures)
        show_progress("")
        return Result(self._name, section, rows, figures, self._settings, repeats)

    def _format_request(self, row: Row, extra: str) -> str:
        workload, variant, *words = row.request.split()
        words += f"{self._settings.get(row.key, '')} {extra}".split()
        values = {
            "workers": self._get_worker_count(row),
            "repeat": 0,
            **self._section.values,
        }
        values |= dict(word.split("=") for word in words)
        return " ".join([workload, variant, *(f"{k}={v}" for k, v in values.items())])

    def _get_worker_count(self, row: Row) -> int:
        return row.workers or self._method.workers

    def _run_row(
        self, row: Row, extra: str = "", fresh: BenchmarkProcess | None = None
    ) -> Reply:
        request = self._format_request(row, extra)
        reply = (fresh or self._running[row.key]).send_request(request)
        answer = dict(self._section.answer)
        for name, value in reply.items():
            if name.startswith("expected_"):
                answer[name.removeprefix("expected_")] = value
        if not answer or any(reply.get(name) != answer[name] for name in answer):
            raise BenchError(f"wrong answer to {request}: {reply}, not {answer}")
        return reply

    def _find_best_setting(self, row: Row) -> str:
        def measure_time(setting: str) -> int:
            show_progress(f"{self._name}: trying {row.key} with {setting}")
            ns = self._run_row(row, setting)["ns"]
            if ns < LONG_RUN_NS:
                return sorted(
                    [ns, *(self._run_row(row, setting)["ns"] for _ in range(2))]
                )[1]
            return ns

        return min(row.settings, key=measure_time)

    def _interleave(self, rows: Sequence[Row], repeats: int) -> Figures:
        replies: dict[str, list[Reply]] = {row.key: [] for row in rows}
        for repeat in range(repeats):
            # Alternating the direction gives each row two neighbours to follow.
            for row in reversed(rows) if repeat % 2 else rows:
                if row.reduced_repeats and repeat % 3:
                    continue
                show_progress(f"{self._name}: repeat {repeat + 1}/{repeats}, {row.key}")
                replies[row.key].append(self._run_row(row, f"repeat={repeat}"))
        return {key: self._compute_medians(runs) for key, runs in replies.items()}

    def _compute_medians(self, replies: list[Reply]) -> dict[str, float]:
        medians = {}
        for column in self._section.columns:
            if column.read is None:
                continue
            try:
                medians[column.key] = statistics.median(map(column.read, replies))
            except KeyError:
                pass  # This benchmark program does not report it.
        return medians

    def _measure_rank_errors(self, rows: Sequence[Row]) -> Figures:
        """Logged runs have the machine to themselves; their replays share it."""
        runs = [
            (row, f"{row.key}-{run}.log")
            for row in rows
            if row.ranked
            for run in range(self._section.logged_runs.get(row.key, 1))
        ]
        found: dict[str, list[dict[str, float]]] = {row.key: [] for row, _ in runs}
        for first in range(0, len(runs), MAX_CONCURRENT_LOGS):
            show_progress(f"{self._name}: rank errors, {first}/{len(runs)}")
            group = runs[first : first + MAX_CONCURRENT_LOGS]
            replies = [self._run_row(row, f"log={log}") for row, log in group]
            with ThreadPoolExecutor() as pool:
                replays = pool.map(self._replay, [log for _, log in group], replies)
                for (row, _), figures in zip(group, replays):
                    found[row.key].append(figures)
        return {
            key: {
                name: statistics.median(run[name] for run in each) for name in each[0]
            }
            for key, each in found.items()
        }

    def _replay(self, log: str, reply: Reply) -> dict[str, float]:
        replay = self._method.query_verifier(f"log replay log={log}")
        (self._method.directory / log).unlink()
        tasks = replay["tasks"]
        if reply.get("tasks", tasks) != tasks:
            raise BenchError(f"{reply['tasks']} tasks ran, but {log} has {tasks}")
        figures = {RANK_MEAN.key: replay["total"] / tasks, RANK_P99.key: replay["p99"]}
        if "comparisons" in reply:
            figures[COMPARISONS.key] = reply["comparisons"] / tasks
        return figures

    def _measure_peak_memory(self, row: Row) -> dict[str, float]:
        if row.task_bytes is None:
            return {}
        show_progress(f"{self._name}: peak memory of {row.key}")
        with self._method.start_program(row.program) as fresh:
            fresh.send_request(
                self._format_request(row, f"workers=1 {self._section.warm_up}")
            )
            before = fresh.read_memory_bytes("VmRSS")
            self._run_row(row, fresh=fresh)
            peak = max(0, fresh.read_memory_bytes("VmHWM") - before)
        limit = 2 * row.task_bytes + self._get_worker_count(row) * MIB
        return {PEAK.key: peak / MIB, PEAK_SHARE.key: 100 * peak / limit}
