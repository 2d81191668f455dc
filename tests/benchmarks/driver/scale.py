"""How large the workloads are, and where their inputs come from."""

from dataclasses import dataclass
from pathlib import Path

from .measure import Method


@dataclass(frozen=True)
class Scale:
    method: Method
    road_file: Path | None
    # Tiny sizes, which check every answer and measure nothing of worth.
    smoke: bool
    # The short form of the sweep.
    quick: bool

    def choose_size(self, full: int, smoke: int) -> int:
        return smoke if self.smoke else full
