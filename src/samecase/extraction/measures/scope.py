"""The parses of one stratum: what every measure of parses works on, and how it makes a finding."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from samecase.analysis.steps import Step
from samecase.extraction.measures.cells import ParseCell
from samecase.extraction.profile import ParseColumns
from samecase.records.decisions import BASELINE, Design
from samecase.records.findings import ClaimLimit, Details, Finding
from samecase.stats.arrays import Codes
from samecase.stats.counts import rate_interval
from samecase.stats.estimate import clustered_mean

Value = TypeVar("Value")

_ONE_CASE = ClaimLimit("the claim is limited to this one case")


class CellRatio(NamedTuple):
    """One cell's part of a ratio of sums."""

    cell: ParseCell
    numerator: float
    denominator: float = 1


@dataclass(frozen=True)
class ParseScope:
    design: Design
    columns: ParseColumns
    cells: Sequence[ParseCell]
    alpha: float
    stratum: Mapping[str, str] = field(default_factory=dict)
    _computed: dict[Any, Any] = field(default_factory=dict)
    """For `once`. A stratum is made with `replace`, and so shares it with the pooled scope."""

    def once(self, compute: Callable[["ParseScope", ParseCell], Value], cell: ParseCell) -> Value:
        """A cell's costly figure, worked out for the pool and kept for its stratum."""
        if (compute, cell) not in self._computed:
            self._computed[compute, cell] = compute(self, cell)
        value: Value = self._computed[compute, cell]
        return value

    @cached_property
    def has_several_cases(self) -> bool:
        return len({cell.first["origin"] for cell in self.cells}) > 1

    @cached_property
    def baselines(self) -> dict[tuple[Any, ...], ParseCell]:
        """By block, the unedited document's cell, if it has any parses."""
        found = {}
        for cell in self.cells:
            if cell.first["edit"] == BASELINE and cell.parses:
                found[cell.block] = cell
        return found

    def clusters(self, cells: Sequence[ParseCell]) -> Codes:
        """Cases or, where there is only one, its variants."""
        column = "origin" if self.has_several_cases else "level"
        return codes_of(cell.first[column] for cell in cells)

    def finding(
        self, measure: str, method: str, details: Details | None = None, **fields: Any
    ) -> Finding:
        fields.setdefault("family", "descriptive")
        if not self.has_several_cases:
            fields.setdefault("reason", _ONE_CASE)
        return Finding(
            measure=measure,
            method=method,
            outcome=self.columns.name,
            stratum=self.stratum,
            details=details.to_dict() if details else {},
            **fields,
        )

    def ratio(
        self,
        measure: str,
        method: str,
        parts: Sequence[CellRatio],
        *,
        is_share: bool = True,
        **fields: Any,
    ) -> Iterator[Finding]:
        """The sum of the numerators over that of the denominators; nothing if those are all zero.

        The error is that of the linearised ratio, R + (y - R x) / mean(x), clustered.
        """
        parts = [part for part in parts if part.denominator]
        if not parts:
            return
        numerators = np.array([part.numerator for part in parts], dtype=np.float64)
        denominators = np.array([part.denominator for part in parts], dtype=np.float64)
        ratio = float(numerators.sum() / denominators.sum())
        linearised = ratio + (numerators - ratio * denominators) / denominators.mean()
        clusters = self.clusters([part.cell for part in parts])

        mean = clustered_mean(linearised, clusters)
        if mean.has_error:
            low, high = mean.interval(self.alpha)
            if is_share and not mean.error:
                # All cells agree, and an interval of no width would claim certainty.
                low, high = rate_interval(linearised, clusters, self.alpha)
            if is_share:
                low, high = float(np.clip(low, 0, 1)), float(np.clip(high, 0, 1))
            fields |= {"low": low, "high": high}
        sample = "cases" if self.has_several_cases else "variants"
        yield self.finding(measure, f"{method}; {sample} as the sample", estimate=ratio, **fields)


@dataclass(frozen=True)
class EachParseStratum(Step):
    """Runs on all parses pooled, and then in each stratum."""

    compute: Callable[[ParseScope], Iterable[Finding]]


def codes_of(labels: Iterable[object]) -> Codes:
    _, codes = np.unique(list(map(str, labels)), return_inverse=True)
    return codes.astype(np.int64)
