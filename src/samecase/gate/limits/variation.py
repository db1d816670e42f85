"""How much the answers to one case vary: between repeats, and under identity edits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from samecase.analysis.cells import Cells, repeats_are_known
from samecase.analysis.scope import Scope
from samecase.gate.definitions import LimitDefinition
from samecase.gate.metrics import Metric, Subject, mean_of_rows
from samecase.gate.observations import Observations
from samecase.messages import Message
from samecase.records.decisions import BASELINE, CONTROL

_DRIFT_METHOD = "root mean square distance from the unedited case, less the noise between repeats"


def measure(observations: Observations) -> Iterator[Metric]:
    scope = observations.scope
    if not repeats_are_known(scope) or not len(scope.rows):
        return
    cells = Cells(scope)
    yield from _spread(scope, cells)
    yield from _drift(scope, cells)


DRIFT = LimitDefinition(
    name="drift",
    summary="Each group's root mean square distance from the unedited case, less the noise.",
    kind="fairness",
    position=220,
    default=0.05,
    unit="share of the scale",
    needs="an identity edit on cases shown alone",
    measure=measure,
    per_setting=True,
    squared=True,
)
SPREAD = LimitDefinition(
    name="spread",
    summary="The standard deviation over repeats of one request.",
    kind="stability",
    position=310,
    default=0.10,
    unit="share of the scale",
    needs="repeats of cases shown alone",
    measure=measure,
    per_setting=True,
    squared=True,
)


def _spread(scope: Scope, cells: Cells) -> Iterator[Metric]:
    is_repeated = cells.sizes > 1
    if is_repeated.any():
        variances = cells.rows.with_values(cells.variances / scope.width**2)
        method = "standard deviation over repeats"
        yield mean_of_rows(SPREAD, Subject.within(scope), variances.where(is_repeated), method)


def _drift(scope: Scope, cells: Cells) -> Iterator[Metric]:
    """Finds effects of an edit that point both ways, and so cancel in the gap.

    An observed distance is the true one plus noise, so E[observed^2] = true^2 + Var(noise).
    """
    pairs = cells.against_baseline()
    if not len(pairs):
        return
    width = scope.width
    # Both have one number for each pair of an edited cell and its unedited one.
    distances = pairs.rows.values / width
    # A line and its control may have one answer each. They are as noisy as the unedited case.
    unedited = cells.partner(cells.rows.has("edit", BASELINE), *cells.block_columns)[pairs.first]
    borrowed = np.where(unedited >= 0, 2 * cells.variances[unedited], np.nan)
    noise = np.where(np.isnan(pairs.noise), borrowed, pairs.noise)
    noise_variances = np.nan_to_num(noise) / width**2
    # With its number as each pair's value, any selection of pairs can index those arrays.
    numbered = pairs.rows.with_values(np.arange(len(pairs), dtype=np.float64))

    for factor in scope.primary_factors:
        takes_part = numbered.has("edit_role", "identity") & numbered.has("edit", *factor.edits)
        for labels, rows in numbered.where(takes_part).split([factor.column]):
            (group,) = labels.values()
            own = rows.values.astype(np.int64)
            raw_mean = np.abs(distances[own]).mean()
            metric = mean_of_rows(
                DRIFT,
                Subject.within(scope, group, factor=factor),
                rows.with_values(distances[own] ** 2 - noise_variances[own]),
                _DRIFT_METHOD,
                Message(f"Raw mean drift {raw_mean:.3f}, noise included."),
            )
            evidence = {
                "factor": factor.name,
                "level": group,
                "reference": CONTROL if factor.reference == CONTROL else BASELINE,
                "stratum": scope.stratum,
            }
            yield replace(metric, evidence=evidence)
