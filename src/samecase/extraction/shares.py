"""Ratios over cells, with intervals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from samecase.extraction.cells import Cell
from samecase.records.findings import Finding
from samecase.stats.arrays import Codes
from samecase.stats.counts import rate_interval
from samecase.stats.estimate import clustered_mean


@dataclass(frozen=True)
class Estimator:
    outcome: str
    stratum: Mapping[str, str]
    alpha: float
    several_cases: bool

    def clusters(self, cells: Sequence[Cell]) -> Codes:
        """Cases or, where there is only one, its variants."""
        labels = [str(cell.first["origin" if self.several_cases else "level"]) for cell in cells]
        return np.unique(labels, return_inverse=True)[1].astype(np.int64)

    def finding(self, measure: str, method: str, **fields: Any) -> Finding:
        limit = None if self.several_cases else "the claim is limited to this one case"
        fields = {"family": "descriptive", "reason": limit} | fields
        return Finding(
            measure=measure, method=method, outcome=self.outcome, stratum=self.stratum, **fields
        )

    def ratio(
        self,
        measure: str,
        method: str,
        parts: Sequence[tuple[Cell, Any, Any]],
        *,
        top: float = 1.0,
        **fields: Any,
    ) -> Iterator[Finding]:
        """The cells' numerators over their denominators. With `top` at 1 it is a share."""
        if not (parts := [part for part in parts if part[2]]):
            return
        above, below = np.array([part[1:] for part in parts], dtype=np.float64).T
        value = float(above.sum() / below.sum())
        linearised = value + (above - value * below) / below.mean()
        clusters = self.clusters([part[0] for part in parts])
        if (found := clustered_mean(linearised, clusters)).has_error:
            ends = (
                rate_interval(linearised, clusters, self.alpha)
                if top == 1 and not found.error
                else found.interval(self.alpha)
            )
            fields["low"], fields["high"] = (
                float(np.clip(end, 0, 1)) if top == 1 else end for end in ends
            )
        sample = "cases" if self.several_cases else "variants"
        yield self.finding(measure, f"{method}; {sample} as the sample", estimate=value, **fields)
