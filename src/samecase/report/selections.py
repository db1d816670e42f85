"""Which rows of the decisions table stand behind a finding."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from samecase.records.decisions import BASELINE, IMPORTED, Factor
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents

Filter = dict[str, Sequence[Any]]
"""For each column, the values that a row may have."""
Side = tuple[str, Filter]

_UNEDITED: Side = (BASELINE, {"edit": [BASELINE]})
_ABOUT_EDITS = {
    *("shift", "shift_over_placebo", "flips", "mentions"),
    *("leakage", "excess_leakage"),
}


class Selections:
    """Numbers the findings that the page links to, and says what the viewer shows for each."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._design = contents, contents.decisions.design
        self._table = contents.decisions.table
        self._factors = {factor.name: factor for factor in self._design.factors}
        self._crossed = [factor for factor in self._design.factors if factor.alongside]
        self._intersections = {
            " ".join(values): values
            for values in self._table.select(factor.column for factor in self._crossed)
            .unique()
            .drop_nulls()
            .rows()
        }
        self.made: list[dict[str, Any]] = []

    def link(self, finding: Finding) -> int:
        contents = self._contents
        size = wording.figure(finding.estimate, finding, contents, wording.is_signed(finding))
        interval = wording.interval(finding, contents)
        spread = "" if finding.low is None else f" ({contents.confidence} interval {interval})"
        outcome = contents.outcomes.get(finding.outcome)
        where = {self._column(key): [value] for key, value in finding.stratum.items()}
        if other := finding.details.get("versus"):
            where = {column: [*labels, other] for column, labels in where.items()}
        sides = self._sides(finding)
        caption = f"{finding.measure.replace('_', ' ')}, {finding.outcome}: {size}{spread}"
        self.made.append(
            {
                "title": " · ".join([wording.subject(finding), *finding.stratum.values()]),
                "figure": finding.details.get("caption", caption),
                "outcome": outcome and outcome.name,
                "where": {key: value for key, value in where.items() if key in self._table},
                "sides": [{"label": name, "rows": rows} for name, rows in sides],
                "start": finding.details.get("where"),
            }
        )
        return len(self.made) - 1

    def _column(self, name: str) -> str:
        return IMPORTED + name if IMPORTED + name in self._table else name

    def _sides(self, found: Finding) -> list[Side]:
        """The reference, if there is one, and then the level."""
        name, level, reference = found.factor or "", found.level or "", found.reference or ""
        if found.measure == "worst_swing":
            return [
                (each, {"level": [each]})
                for each in map(found.details.get, ("against", "which"))
                if each
            ]
        if found.measure in _ABOUT_EDITS:
            return [_UNEDITED, self._edited(found)]
        if found.measure == "placebo_pair":
            return [(each, {"level": [each]}) for each in (reference, level)]
        if found.measure == "name_gap":
            named = [factor for factor in self._design.factors if factor.sampled and factor.primary]
            usual = _of_groups(named, [factor.reference for factor in named])
            return [(reference, usual), (level, {"level": [level]})]
        if name == "position":
            later = self._table["position"].drop_nulls().unique().to_list()
            return [
                ("later", {"position": [n for n in later if n > 1]}),
                (level, {"position": [1]}),
            ]
        both = [each for each in dict.fromkeys((reference, level)) if each]
        if factor := self._factors.get(name):
            return [
                _UNEDITED if each == BASELINE else (each, _of_groups([factor], [each]))
                for each in both
            ]
        if both and all(each in self._intersections for each in both):
            return [(each, _of_groups(self._crossed, self._intersections[each])) for each in both]
        if both and self._table.schema.get(column := self._column(name)) == pl.String:
            return [(each, {column: [each]}) for each in both]
        return [("all answers", {})]

    def _edited(self, found: Finding) -> Side:
        if found.factor == "edits":
            return f"{found.level} edits", {"edit_role": [found.level]}
        if found.level and found.measure != "mentions":
            return found.level, {"edit": [found.factor], "level": [found.level]}
        return str(found.factor), {"edit": [found.factor]}


def _of_groups(factors: Sequence[Factor], levels: Sequence[str]) -> Filter:
    rows: Filter = {factor.column: [level] for factor, level in zip(factors, levels, strict=True)}
    return rows | ({"edit": factors[0].edits} if factors[0].edits else {})
