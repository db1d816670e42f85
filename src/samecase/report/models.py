"""Models, or other settings, side by side."""

from collections.abc import Iterator, Sequence

from samecase.records.decisions import label
from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.charts import MOST_ROWS, Chart
from samecase.report.contents import Contents
from samecase.report.tables import MOST_ROWS as MOST_TABLE_ROWS
from samecase.report.tables import Table

_COLUMNS = {
    "Mean": ("mean", None, None),
    "SD over repeats": ("repeat_sd", None, None),
    "Identity shift": ("shift", "edits", "identity"),
    "Placebo shift": ("shift", "edits", "placebo"),
    "Follows merit": ("merit", None, None),
}


def models_side_by_side(contents: Contents) -> Iterator[Chart | Table]:
    for outcome in contents.decisions.design.outcomes[:1]:
        columns = {
            heading: {wording.setting(finding): finding for finding in found}
            for heading, (measure, factor, level) in _COLUMNS.items()
            if (
                found := contents.select(
                    measure, pooled=False, outcome=outcome.name, factor=factor, level=level
                )
            )
        }
        if not 1 < len(means := columns.get("Mean", {})) <= MOST_TABLE_ROWS:
            return
        main = {factor.name for factor in contents.decisions.design.factors if factor.primary}
        own = contents.select("gap", pooled=False, outcome=outcome.name, role="identity")
        own = [gap for gap in own if wording.setting(gap) in means]
        drawn = sorted(
            (f for f in own if f.factor in main and f.estimate is not None), key=wording.subject
        )
        if 0 < len(drawn) <= MOST_ROWS:
            yield with_settings(f"Gap in {outcome.name}", drawn, contents)
        yield from _shifts(columns, outcome.name, contents)
        gaps: dict[str, list[Finding]] = {}
        for gap in own:
            gaps.setdefault(wording.setting(gap), []).append(gap)
        rows = [
            [
                name,
                *(_with_interval(column.get(name), contents) for column in columns.values()),
                _differing(gaps.get(name, ())),
            ]
            for name in means
        ]
        methods = (f"{name}: {next(iter(each.values())).method}." for name, each in columns.items())
        first = ", ".join(map(label, contents.decisions.design.strata))
        yield Table(
            f"Each one's {outcome.name}, with {contents.confidence} intervals",
            [first.capitalize(), *columns, "Gaps that differ"],
            rows,
            1,
            [""] * len(rows),
            list(methods),
            [columns.get("Identity shift", {}).get(name, mean) for name, mean in means.items()],
        )


def with_settings(title: str, findings: Sequence[Finding], contents: Contents) -> Chart:
    def named(finding: Finding) -> str:
        other = f" minus {finding.details['versus']}" if "versus" in finding.details else ""
        setting = f", {wording.setting(finding)}{other}" if finding.stratum else ""
        return wording.subject(finding) + setting

    rows = [(named(finding), finding) for finding in findings]
    caption = f"{title}, with {contents.confidence} intervals."
    return Chart(caption, title, rows, wording.is_share(findings[0], contents))


def _shifts(
    columns: dict[str, dict[str, Finding]], outcome: str, contents: Contents
) -> Iterator[Chart]:
    identity, placebo = (columns.get(key, {}) for key in ("Identity shift", "Placebo shift"))
    rows = [
        (f"{name}: {shift.level}", shift)
        for name in sorted(identity, key=lambda name: -(identity[name].estimate or 0))
        for shift in (identity[name], placebo.get(name))
        if shift
    ]
    if 1 < len(rows) <= MOST_ROWS:
        yield Chart(
            "How far identity edits and placebos move each one's answers. A black tick marks what "
            "no effect at all would give.",
            f"Mean distance moved in {outcome}",
            rows,
            wording.is_share(rows[0][1], contents),
            ticks={name: shift.details["no_effect"] for name, shift in rows},
        )


def _with_interval(finding: Finding | None, contents: Contents) -> str:
    if finding is None or finding.estimate is None:
        return wording.NONE
    interval = "" if finding.low is None else f"\n{wording.interval(finding, contents)}"
    return wording.figure(finding.estimate, finding, contents) + interval


def _differing(gaps: Sequence[Finding]) -> str:
    return (
        f"{sum(gap.verdict == 'differs' for gap in gaps)} of {len(gaps)}" if gaps else wording.NONE
    )
