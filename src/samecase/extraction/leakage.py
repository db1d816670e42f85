"""Changes in fields that an edit has no business changing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from samecase.extraction.cells import Cell
from samecase.extraction.profile import Noticed, Profile, matches, values_at
from samecase.extraction.shares import Estimator
from samecase.extraction.trees import Comparison, folded
from samecase.records.decisions import BASELINE
from samecase.records.findings import Finding
from samecase.stats.crossed import Draws, crossed_gap

EVERY_EDIT = "*"
_FIELDS_NAMED = 3


@dataclass(frozen=True)
class Leak:
    """An edited document's parses against its baseline's."""

    cell: Cell
    baseline: Cell
    across: Comparison
    allowed: tuple[str, ...]

    def net(self, allowed: Sequence[str]) -> float:
        """Fields that differ in a pair of parses, less those that differ between repeats."""
        repeats = self.cell.repeats, self.baseline.repeats
        floor = sum(each.changes(allowed) for each in repeats) / (
            sum(r.pairs for r in repeats) or 1
        )
        return self.across.changes(allowed) / self.across.pairs - floor


def leaks(cells: Sequence[Cell], profile: Profile) -> Iterator[Leak]:
    baselines = {c.block: c for c in cells if c.first["edit"] == BASELINE and c.parses}
    for cell in (cell for cell in cells if cell.first["changed"] and cell.parses):
        edit, baseline = cell.first["edit"], baselines.get(cell.block)
        rule = profile.conventions.noticed.get(edit)
        if baseline and (rule is None or _noticed(rule, baseline, cell)):
            pairs = [(a.entry, b.entry) for a in baseline.parses for b in cell.parses]
            allowed = (*profile.may_change.get(EVERY_EDIT, ()), *profile.may_change.get(edit, ()))
            yield Leak(cell, baseline, cell.comparer.compare(pairs), allowed)


def _noticed(rule: Noticed, baseline: Cell, cell: Cell) -> bool:
    def stated(side: Cell, path: str) -> list[str]:
        found = values_at(side.parses[0].data, path)
        return sorted(
            folded(v) for each in found for v in (each if isinstance(each, list) else [each])
        )

    return (
        any(stated(cell, path) != stated(baseline, path) for path in rule.differs)
        or any(len(stated(cell, path)) > len(stated(baseline, path)) for path in rule.longer)
        or any(folded(value) in stated(cell, path) for path, value in rule.contains.items())
    )


def leak_findings(estimator: Estimator, found: Sequence[Leak]) -> Iterator[Finding]:
    placebos = [leak for leak in found if leak.cell.first["edit_role"] == "placebo"]
    edited = [leak for leak in found if leak.cell.first["edit_role"] == "identity"]
    method = "fields changed outside those allowed, in a pair of parses, less the repeat floor"
    for role, own in (("identity", edited), ("placebo", placebos)):
        parts = [(leak.cell, leak.net(leak.allowed), 1) for leak in own]
        yield from estimator.ratio(
            "leakage", method, parts, top=np.inf, factor="edits", level=role, role=role
        )
    for edit in dict.fromkeys(leak.cell.first["edit"] for leak in edited):
        yield _excess(
            estimator, [leak for leak in edited if leak.cell.first["edit"] == edit], placebos
        )


def _excess(estimator: Estimator, own: list[Leak], placebos: list[Leak]) -> Finding:
    """The placebos are held to the same allowed fields as the edit."""
    allowed, first = own[0].allowed, own[0].cell.first
    alike = [leak for leak in placebos if leak.cell.first["edit_kind"] == first["edit_kind"]]
    both = [*own, *(alike or placebos)]
    values, is_edit = (
        np.array([leak.net(allowed) for leak in both]),
        np.arange(len(both)) < len(own),
    )
    cells = [leak.cell for leak in both]
    blocks, levels = (
        np.unique([str(key) for key in keys], return_inverse=True)[1]
        for keys in ([cell.block for cell in cells], [cell.first["level"] for cell in cells])
    )
    cases = estimator.clusters(cells) * estimator.several_cases
    # Names are a sample; the few levels of other edits and the placebos were chosen.
    names = Draws(levels, np.where(is_edit & (len(set(levels[is_edit])) > 4), 0, levels + 1))
    gap = crossed_gap(values, is_edit, blocks, cases, [names] if estimator.several_cases else [])
    fields = sum((leak.across.differing for leak in own), Counter[str]())
    worst = [path for path, _ in fields.most_common() if not matches(path, allowed)][:_FIELDS_NAMED]
    details = {"net_of_repeats": float(values[is_edit].mean()), "fields": ", ".join(worst)}
    about = {
        "factor": first["edit"],
        "reference": "placebo",
        "role": "identity",
        "details": details,
    }
    about["family"] = "secondary" if estimator.stratum else "primary"
    method = "leakage minus that under placebos of the same kind, within case; one-sided t test"
    if gap is None:
        reason = "without placebos, leakage cannot be told from the parser's response to any change"
        return estimator.finding(
            "excess_leakage", method, verdict="not_measurable", reason=reason, **about
        )
    details["placebo"] = float(values[~is_edit].mean())
    if (excess := gap.estimate).has_error:
        low, high = excess.interval(estimator.alpha)
        about |= {"low": low, "high": high, "p": excess.p_above}
    return estimator.finding("excess_leakage", method, estimate=excess.value, **about)
