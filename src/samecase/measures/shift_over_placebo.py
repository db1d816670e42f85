"""How much further an edit moves the answer than placebos of its kind do."""

from collections.abc import Iterator

import numpy as np

from samecase.analysis.distances import ALL_EDITS, EachEditGroup, EditGroup
from samecase.measures.shift import summarised_shift
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents
from samecase.report.declarations import MeasureDeclaration, Statement, Unit
from samecase.report.outline import SHIFTS
from samecase.report.sides import SideFinder
from samecase.report.tables import table_exhibit
from samecase.stats.arrays import recode
from samecase.stats.crossed import Draws, crossed_gap


def _over_placebo(group: EditGroup) -> Iterator[Finding]:
    is_one_level = not group.is_whole_role and group.level is not None
    if is_one_level or not len(group.placebos):
        return
    scope = group.scope
    both = np.concatenate([group.chosen, group.placebos])
    is_edit = np.arange(len(both)) < len(group.chosen)
    rows = group.pairs.rows.where(both)
    levels = recode(rows.codes("edit", "level"))
    # A level that was chosen, not drawn, is a pool of its own and adds no variance.
    names = Draws(levels, pools=np.where(group.is_name[both], 0, levels + 1))
    blocks = rows.codes("case", *scope.design.circumstances)
    gap = crossed_gap(np.abs(rows.values), is_edit, blocks, scope.clusters(rows), [names])
    if gap:
        method = "shift minus the shift under placebos of the same kind, paired within case"
        about = group.about
        about["reference"] = "placebo"
        yield scope.tested(
            SHIFT_OVER_PLACEBO.name, method, gap.estimate, scope.usual_margin, **about
        )


def _sentences(contents: Contents) -> Iterator[str]:
    shift = summarised_shift(contents)
    if shift is None:
        return
    for beyond in contents.select(
        SHIFT_OVER_PLACEBO.name, outcome=shift.outcome, factor=ALL_EDITS, level="identity"
    ):
        if beyond.verdict == "differs" and (beyond.estimate or 0) > 0:
            yield "Identity edits move it further than meaningless ones, beyond chance."


SHIFT_OVER_PLACEBO = MeasureDeclaration(
    name="shift_over_placebo",
    summary="An edit's shift minus the shift under placebos of the same kind.",
    steps=[EachEditGroup(20, _over_placebo)],
    unit=Unit.OUTCOME,
    signed=True,
    subject=wording.edits_subject,
    statements=[Statement(170, _sentences)],
    evidence=SideFinder.edits,
    exhibits=[table_exhibit(SHIFTS, 20, "Shift beyond that of the placebos", "shift_over_placebo")],
)
