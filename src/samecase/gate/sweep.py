"""Parity and equalised odds at other thresholds: would another cut-off tell another story?"""

from collections.abc import Iterator, Mapping

import numpy as np

from samecase.analysis.rows import Rows
from samecase.gate.groups import identity_factors, of_rated_cases, rates_by_group
from samecase.gate.observations import Observations, passes
from samecase.records.decisions import Factor
from samecase.records.findings import Finding

_THRESHOLDS = 9
_METHOD = "highest minus lowest rate of passing among the groups; the limits give the intervals"


def threshold_sweep(observations: Observations) -> Iterator[Finding]:
    """From the most lenient threshold to the strictest. Who is qualified stays as it is."""
    scope, outcome = observations.scope, observations.scope.outcome
    if outcome.threshold is None:
        return
    steps = np.linspace(*scope.scale, _THRESHOLDS + 1)
    bound = "at least"
    if outcome.better == "lower":
        steps, bound = np.flip(steps), "at most"
    # At the first step, the worst end of the scale, everybody would pass.
    thresholds = steps[1:]

    for factor, rows in identity_factors(scope):
        for threshold in thresholds:
            passed = rows.with_values(passes(outcome, rows.values, threshold).astype(np.float64))
            yield scope.finding(
                "threshold_sweep",
                _METHOD,
                factor=factor.name,
                level=f"{bound} {threshold:g}",
                estimate=_range_of_rates(passed, factor),
                family="descriptive",
                details={"equalised_odds": _equalised_odds(passed, factor, observations.qualified)},
            )


def _range_of_rates(passed: Rows, factor: Factor) -> float:
    rates = rates_by_group(passed, factor).values()
    return max(rates) - min(rates) if rates else 0.0


def _equalised_odds(passed: Rows, factor: Factor, qualified: Mapping[str, bool]) -> float | None:
    if not qualified:
        return None
    true_positives = of_rated_cases(passed, qualified, are_qualified=True)
    false_positives = of_rated_cases(passed, qualified, are_qualified=False)
    return max(_range_of_rates(true_positives, factor), _range_of_rates(false_positives, factor))
