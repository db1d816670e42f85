"""One way of asking against another, paired cell by cell, on all cells."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from samecase.analysis.cells import Cells
from samecase.analysis.contrasts import contrasts, estimate
from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.records.decisions import label
from samecase.records.findings import Finding
from samecase.stats.arrays import Floats, means, one_of_each, recode
from samecase.stats.counts import mcnemar
from samecase.stats.estimate import clustered_mean

_DESCRIPTIONS = {
    "mean": "the answer",
    "spread": "the standard deviation over repeats",
    "split": "the share of cells whose repeats decide differently",
    "shift": "the distance that identity edits move the answer",
    "flips": "the share of identity edits that flip the usual decision",
}
_COUNTED = ("split", "flips")


def versus(scope: Scope, cells: Cells) -> Iterator[Finding]:
    statistics = _statistics(cells)
    for column, reference in scope.design.settings.items():
        others = [other for other in cells.block_columns if other != column]
        partner = cells.partner(cells.rows.has(column, reference), *others, "edit", "level")
        for level in cells.rows.labels(column):
            first = np.flatnonzero(cells.rows.has(column, level) & (partner >= 0))
            about = {"factor": label(column), "level": level, "reference": reference}
            for name, values in statistics.items() if level != reference else ():
                one, two = values[first], values[partner[first]]
                if (known := ~np.isnan(one - two)).any():
                    rows = cells.rows.where(first[known])
                    yield _compare(scope, name, one[known], two[known], rows, about)


def _statistics(cells: Cells) -> dict[str, Floats]:
    """Each cell's figures, with NaN where one does not apply."""
    pairs = cells.against_baseline()
    is_identity = pairs.rows.has("edit_role", "identity") if len(pairs) else np.zeros(0, dtype=bool)

    def of_identity_edits(values: Floats) -> Floats:
        spread_out = np.full(len(cells.sizes), np.nan)
        spread_out[pairs.first[is_identity]] = values[is_identity]
        return spread_out

    statistics = {"mean": cells.means, "shift": of_identity_edits(np.abs(pairs.rows.values))}
    if not cells.scope.outcome.is_share:
        statistics["spread"] = np.sqrt(cells.variances)
    if cells.tallies is not None:
        split = np.count_nonzero(cells.tallies, axis=1) > 1
        statistics["split"] = np.where(cells.sizes > 1, split, np.nan)
        statistics["flips"] = of_identity_edits(pairs.usual_differs)
    return statistics


def _compare(
    scope: Scope, name: str, one: Floats, two: Floats, rows: Rows, about: dict[str, Any]
) -> Finding:
    differences = one - two
    by_cell = clustered_mean(differences, np.arange(len(differences)))
    details: dict[str, Any] = {
        "cells": len(differences),
        "at_level": float(one.mean()),
        "at_reference": float(two.mean()),
        "cells_higher": int((differences > 1e-12).sum()),
        "cells_lower": int((differences < -1e-12).sum()),
        "t_if_cells_independent": by_cell.t if by_cell.has_error else None,
    }
    method = f"paired difference in {_DESCRIPTIONS[name]}; cases as the sample"
    found, margin = clustered_mean(differences, scope.clusters(rows)), scope.margin
    if name in _COUNTED:
        chi_square, p = mcnemar(details["cells_higher"], details["cells_lower"])
        details |= {"mcnemar_chi_square": chi_square, "mcnemar_p": p}
        method, margin = f"{method} (McNemar's comparison, clustered)", 0.05
    if found.has_error:
        # As for gaps: no difference seen in discrete answers is not certainty of none.
        least = (1.0 if name in _COUNTED else scope.step) / len(differences)
        found = replace(found, error=max(found.error, least))
    return scope.tested(f"versus_{name}", method, found, margin, details=details, **about)


def versus_gaps(scope: Scope) -> Iterator[Finding]:
    """Whether a way of asking changes a gap: the gap in the paired differences."""
    rows = scope.rows
    for column, reference in scope.design.settings.items() if len(rows) else ():
        others = [other for other in scope.design.circumstances if other != column]
        seats = recode(rows.codes("case", *others, "wave", "edit", "level", "lineup", "position"))
        cells = recode(seats, rows.codes(column))
        one = one_of_each(cells)
        merged = rows.where(one).with_values(means(cells, rows.values))
        at_reference = np.full(int(seats.max()) + 1, math.nan)
        is_reference = merged.has(column, reference)
        at_reference[seats[one][is_reference]] = merged.values[is_reference]
        differences = merged.with_values(merged.values - at_reference[seats[one]]).answered
        for setting, own in differences.split([column]):
            if setting[label(column)] != reference:
                yield from _gap_changes(scope, own, setting, reference)


def _gap_changes(
    scope: Scope, differences: Rows, setting: dict[str, str], reference: str
) -> Iterator[Finding]:
    for factor in (factor for factor in scope.design.factors if factor.primary):
        for contrast in contrasts(differences, factor):
            if contrast.role == "identity" and (gap := estimate(scope, contrast)):
                yield scope.tested(
                    "versus_gap",
                    "this setting's gap minus the first setting's, paired by case and name",
                    gap.estimate,
                    scope.margin,
                    stratum={**scope.stratum, **setting},
                    role=contrast.role,
                    details={"versus": reference},
                    **contrast.names,
                )
