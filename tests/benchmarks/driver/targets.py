"""The kinds of target. Where several rows are named, the fastest counts."""

from collections.abc import Sequence

from .model import PEAK_SHARE, Figures, Target


def find_fastest(figures: Figures, keys: Sequence[str]) -> dict[str, float]:
    ran = [figures[key] for key in keys if key in figures]
    if not ran:
        raise KeyError(keys[0])
    return min(ran, key=lambda row: row["ns"])


def compute_ratio(figures: Figures, over: Sequence[str], under: Sequence[str]) -> float:
    return find_fastest(figures, over)["ns"] / find_fastest(figures, under)["ns"]


def require_faster(text: str, ours: Sequence[str], peer: str, times: float) -> Target:
    return Target(text, lambda f: compute_ratio(f, [peer], ours), times, True, "x")


def require_within(text: str, ours: str, base: Sequence[str], times: float) -> Target:
    return Target(text, lambda f: compute_ratio(f, [ours], base), times, False, "x")


def require_at_most(
    text: str, key: str, column: str, bound: float, unit: str = ""
) -> Target:
    return Target(text, lambda f: f[key][column], bound, False, unit)


def require_at_least(
    text: str, key: str, column: str, bound: float, unit: str = ""
) -> Target:
    return Target(text, lambda f: f[key][column], bound, True, unit)


def require_worst(text: str, column: str, bound: float, unit: str = "") -> Target:
    """Holds the greatest figure of a column to a bound."""

    def read(figures: Figures) -> float:
        values = [row[column] for row in figures.values() if column in row]
        if not values:
            raise KeyError(column)
        return max(values)

    return Target(text, read, bound, False, unit)


PEAK_MEMORY = require_worst(
    "peak memory, of 2x the tasks' bytes + 1 MiB a worker", PEAK_SHARE.key, 100, "%"
)
