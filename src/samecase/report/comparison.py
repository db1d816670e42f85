"""Models, or other settings, side by side, on the first outcome."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samecase.analysis.gaps import GAP
from samecase.records.decisions import label
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.charts import Chart, ChartRow
from samecase.report.contents import Contents
from samecase.report.declarations import SettingColumn, declaration_of, declarations
from samecase.report.tables import MOST_ROWS, Table


class _FilledColumn(NamedTuple):
    declared: SettingColumn
    by_setting: dict[str, Finding]


def by_setting(contents: Contents, measure: str, column: SettingColumn) -> dict[str, Finding]:
    """The findings that fill one column."""
    if not contents.design.outcomes:
        return {}
    findings = contents.select(
        measure,
        pooled=False,
        outcome=contents.design.outcomes[0].name,
        factor=column.factor,
        level=column.level,
    )
    return {wording.setting(finding): finding for finding in findings}


def _columns(contents: Contents) -> list[_FilledColumn]:
    columns = []
    for measure in declarations().values():
        for column in measure.setting_columns:
            findings = by_setting(contents, measure.name, column)
            if findings:
                columns.append(_FilledColumn(column, findings))
    return sorted(columns, key=lambda column: column.declared.order)


def compared_settings(contents: Contents) -> list[str]:
    """The settings of the first column, or none if there are too few or too many to compare."""
    columns = _columns(contents)
    if not columns or not 1 < len(columns[0].by_setting) <= MOST_ROWS:
        return []
    return list(columns[0].by_setting)


def gaps_of_compared_settings(contents: Contents) -> list[Finding]:
    settings = compared_settings(contents)
    if not settings:
        return []
    outcome = contents.design.outcomes[0].name
    gaps = contents.select(GAP, pooled=False, outcome=outcome, role="identity")
    return [gap for gap in gaps if wording.setting(gap) in settings]


def settings_table(contents: Contents) -> Iterator[Table]:
    settings = compared_settings(contents)
    if not settings:
        return
    columns = _columns(contents)
    gaps: dict[str, list[Finding]] = {}
    for gap in gaps_of_compared_settings(contents):
        gaps.setdefault(wording.setting(gap), []).append(gap)

    rows = []
    for setting in settings:
        figures = [_with_interval(column.by_setting.get(setting), contents) for column in columns]
        rows.append([setting, *figures, _count_differing(gaps.get(setting, ()))])

    headings = [", ".join(map(label, contents.design.strata)).capitalize()]
    notes = []
    evidence = dict(columns[0].by_setting)
    for declared, findings in columns:
        headings.append(declared.heading)
        notes.append(f"{declared.heading}: {next(iter(findings.values())).method}.")
        if declared.is_evidence:
            evidence |= findings
    outcome = contents.design.outcomes[0].name
    yield Table(
        caption=f"Each one's {outcome}, with {contents.confidence(*evidence.values())} intervals",
        columns=[*headings, "Gaps that differ"],
        rows=rows,
        label_columns=1,
        tones=[""] * len(rows),
        notes=notes,
        findings=[evidence[setting] for setting in settings],
    )


def _with_interval(finding: Finding | None, contents: Contents) -> str:
    if finding is None or finding.estimate is None:
        return wording.NONE
    text = wording.figure(finding.estimate, finding, contents)
    if finding.low is not None:
        text += f"\n{wording.interval(finding, contents)}"
    return text


def _count_differing(gaps: Sequence[Finding]) -> str:
    if not gaps:
        return wording.NONE
    return f"{sum(gap.verdict == 'differs' for gap in gaps)} of {len(gaps)}"


def chart_with_settings(title: str, findings: Sequence[Finding], contents: Contents) -> Chart:
    """Findings of one measure and outcome, each labelled with its setting."""
    first, axis = findings[0], title
    outcome = contents.outcomes.get(first.outcome)
    lower_is_better = outcome and outcome.better == "lower" and not outcome.is_share
    if lower_is_better and declaration_of(first.measure).compares_groups:
        axis += "; lower is better"
    rows = [ChartRow(_with_setting(finding), finding) for finding in findings]
    caption = f"{title}, with {contents.confidence(*findings)} intervals."
    return Chart(caption, axis, rows, wording.is_share(first, contents))


def _with_setting(finding: Finding) -> str:
    words = wording.subject(finding)
    if finding.stratum:
        words += f", {wording.setting(finding)}"
    other = wording.other_setting(finding)
    if other is not None:
        words += f" minus {other}"
    return words
