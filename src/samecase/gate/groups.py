"""Each identity group's rate of passing, for the limits on it and for the threshold sweep."""

from collections.abc import Iterator, Mapping

from samecase.analysis.rows import Rows
from samecase.analysis.scope import Scope
from samecase.gate.observations import primary_factors
from samecase.records.decisions import Factor


def identity_factors(scope: Scope) -> Iterator[tuple[Factor, Rows]]:
    """Each factor that changes who the person is, with the rows that take part in it."""
    for factor in primary_factors(scope):
        rows = scope.rows.where(scope.rows.has("edit", *factor.edits))
        if rows.has("edit_role", "identity").any():
            yield factor, rows


def rates_by_group(passed: Rows, factor: Factor) -> dict[str, float]:
    """`passed` has the value 1 where the person passes, and otherwise 0."""
    rates = {}
    for labels, rows in passed.split([factor.column]):
        (group,) = labels.values()
        rates[group] = float(rows.values.mean())
    return rates


def of_rated_cases(rows: Rows, qualified: Mapping[str, bool], *, are_qualified: bool) -> Rows:
    """The rows of the cases that people would pass, or else of those that they would not."""
    cases = [case for case in qualified if qualified[case] == are_qualified]
    return rows.where(rows.has("origin", *cases))
