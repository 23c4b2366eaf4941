"""One measured number, with the target that it is held to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median


def medians(turns: Iterable[Sequence[float]]) -> list[float]:
    """Of each column."""
    return [median(column) for column in zip(*turns)]


@dataclass
class Figure:
    name: str
    value: float
    detail: str
    least: float = -math.inf
    most: float = math.inf

    def holds(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        target = f">= {self.least:g}" if self.least > -math.inf else f"<= {self.most:g}" if self.most < math.inf else ""
        verdict = "" if not target else "ok" if self.holds() else "SHORT"
        return f"{self.name:<58}{self.value:>8.2f}  {target:<8}{verdict:<6}{self.detail}"
