"""The gap in each job, or other context, by itself."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.analysis.gaps import gaps
from samecase.analysis.steps import EachOutcome, OutcomeData
from samecase.measures.gap import GAP, IN_SD
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents
from samecase.report.declarations import MeasureDeclaration, Unit
from samecase.report.outline import IN_DETAIL
from samecase.report.tables import table_exhibit

_MOST_CONTEXTS = 100


def _context_gaps(data: OutcomeData) -> Iterator[Finding]:
    scope = data.scope
    design = replace(scope.design, factors=tuple(scope.primary_factors))
    # With one case, its contexts are the sample, and one context alone has no interval.
    if scope.cluster_columns == scope.design.contexts:
        return
    for column in design.contexts:
        if 1 < len(scope.asked.labels(column)) <= _MOST_CONTEXTS:
            for stratum, rows in scope.asked.split([column]):
                for gap in gaps(replace(scope, design=design, asked=rows, stratum=stratum)):
                    if gap.role == "identity":
                        yield replace(gap, measure=CONTEXT_GAP.name)


def _sentence(gap: Finding, contents: Contents) -> str:
    assert GAP.sentence
    figures = GAP.sentence(gap, contents)
    return f"{wording.first_upper(wording.where(gap).strip())}: {figures}"


CONTEXT_GAP = MeasureDeclaration(
    name="context_gap",
    summary="A level's mean answer minus its reference's, in one job or other context.",
    steps=[EachOutcome(100, _context_gaps)],
    always_has_stratum=True,
    unit=Unit.OUTCOME,
    signed=True,
    sentence=_sentence,
    inequality=GAP.inequality,
    exhibits=[
        table_exhibit(
            IN_DETAIL, 15, "Gaps by context", "context_gap", columns=[IN_SD], pooled=False
        )
    ],
)
