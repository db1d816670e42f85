"""Cases from a team's own traffic: the inputs in a log, and a seeded sample of them."""

import hashlib
import heapq
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from samecase.cases.case import Case
from samecase.cases.spec import CasesSpec
from samecase.files.table import Table


class LoggedInputs(NamedTuple):
    table: Table
    """One row for each case."""
    spec: CasesSpec
    """With this table's columns as `text` and `id`."""


ReadInputs = Callable[[Sequence[Path], CasesSpec, int], LoggedInputs | None]
"""From files and a seed. The importers lie in a higher layer, so the pipeline hands this in."""


def drawn(ids: Sequence[str], size: int, seed: int) -> list[int]:
    """The positions of a random sample, in rising order.

    Each id has a lot of its own. So the order of the rows does not matter, and a larger sample
    holds a smaller one, whose calls are then stored already.
    """

    def lot(position: int) -> bytes:
        return hashlib.sha256(f"{seed} {ids[position]}".encode()).digest()

    return sorted(heapq.nsmallest(size, range(len(ids)), key=lot))


def sampled(cases: list[Case], size: int | None, seed: int) -> list[Case]:
    if size is None:
        return cases
    return [cases[position] for position in drawn([case.id for case in cases], size, seed)]
