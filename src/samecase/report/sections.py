"""Each experiment's part of the report. A section without findings is left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from samecase.records.findings import Finding
from samecase.report.charts import MOST_ROWS, Chart
from samecase.report.contents import Contents
from samecase.report.gates import limits_table, sentence
from samecase.report.heat import HeatMap, heat_maps
from samecase.report.models import models_side_by_side, with_settings
from samecase.report.side_by_side import SideBySide, two_parses, worst_pairs
from samecase.report.tables import Table, findings_table
from samecase.report.wording import figure, is_share, measure_name, setting, subject

Part = Chart | HeatMap | Table | SideBySide | None
_MOST_CHARTS = 6
_GAP_COLUMNS = {
    "In SD": "in_sd",
    "Smallest detectable": "smallest_detectable",
    "Without one case": "leave_one_case_out",
    "Bounds from missing": "missing_bounds",
}
_FLOORS = {
    "If no effect": "no_effect",
    "Placebo": "placebo",
    "Root mean square, less noise": "corrected",
}


@dataclass(frozen=True)
class Section:
    title: str
    introduction: str
    parts: Sequence[Chart | HeatMap | Table | SideBySide]


def sections(contents: Contents) -> list[Section]:
    found = [
        Section(title, introduction, [part for part in build(contents) if part])
        for title, introduction, build in _SECTIONS
    ]
    return [section for section in found if section.parts]


def _measured(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.estimate is not None]


def _gate(contents: Contents) -> Iterator[Part]:
    for kind in dict.fromkeys(limit.kind for limit in contents.limits):
        limits = [limit for limit in contents.limits if limit.kind == kind]
        behind = [
            Finding(measure=each.name, method="", details={"caption": sentence(each)}, **about)
            if (about := contents.about_limits.get((each.name, each.subject)))
            else None
            for each in limits
        ]
        yield limits_table(limits, kind.capitalize(), behind)
    sweep, odds = contents.select("threshold_sweep"), {"Equalised odds": "equalised_odds"}
    yield findings_table("Parity at other thresholds", sweep, contents, odds)
    yield from worst_pairs(contents) if contents.limits and not contents.redacted else ()


def _declared(contents: Contents) -> Iterator[Part]:
    if not contents.inference.primary:
        return
    primary = [finding for finding in contents.findings if finding.family == "primary"]
    for measure, outcome in dict.fromkeys((each.measure, each.outcome) for each in primary):
        own = [each for each in primary if (each.measure, each.outcome) == (measure, outcome)]
        title = f"{measure_name(measure).capitalize()} in {outcome}"
        if drawn := _measured(own):
            yield with_settings(title, drawn, contents)
        yield findings_table(title, own, contents)


def _method_chart(contents: Contents) -> Iterator[Part]:
    gaps = contents.select("method_gap", pooled=False)
    for level in list(dict.fromkeys(map(subject, _measured(gaps))))[:_MOST_CHARTS]:
        rows = [(setting(gap), gap) for gap in _measured(gaps) if subject(gap) == level]
        caption = f"The gap for {level} under each method. Dashed lines mark the margin."
        margin = rows[0][1].details.get("margin", 0)
        yield Chart(
            caption, "Gap in standard deviations; higher is better", rows, lines=(-margin, margin)
        )
    yield findings_table("Each method's gap, in standard deviations", gaps, contents)
    rulers = _measured(contents.select("exclusion", "drift", pooled=False))
    if rows := [(f"{setting(ruler)}: {ruler.measure}, {ruler.level}", ruler) for ruler in rulers]:
        caption = "The same picks under two rulers: a strict count, and drift from the pool."
        yield Chart(caption, "Disadvantage by each ruler", rows, as_percent=True)
    spreads = contents.select("method_spread")
    yield findings_table("The clearest disagreement between two methods", spreads, contents)
    if sources := contents.select("variation"):
        rows = [(str(source.factor), source) for source in sources]
        yield Chart("What moves the answers.", "Share of variance", rows, as_percent=True)
        yield findings_table("Share of the answers' variance", sources, contents)


def _gaps(contents: Contents) -> Iterator[Part]:
    gaps = sorted(
        contents.select("gap"), key=lambda f: (f.role == "placebo", f.family != "primary")
    )
    for outcome in list(dict.fromkeys(gap.outcome for gap in gaps)):
        own = [gap for gap in gaps if gap.outcome == outcome]
        if drawn := _measured(own):
            yield _forest(drawn, contents)
        yield findings_table(f"Gaps in {outcome}", own, contents, _GAP_COLUMNS)


def _forest(gaps: list[Finding], contents: Contents) -> Chart:
    first, band = gaps[0], None
    pooled = ", pooled over the settings" * bool(contents.decisions.design.strata)
    caption = f"Gaps in {first.outcome}{pooled}, with {contents.confidence} intervals."
    for floor in contents.select("shift", outcome=first.outcome, factor="edits", level="placebo"):
        band = (-(floor.estimate or 0), floor.estimate or 0)
        caption += (
            " The shaded band is the placebo floor: a meaningless edit moves a single answer by "
            f"{figure(floor.estimate, floor, contents)} on average."
        )
    if margin := first.details.get("margin"):
        caption += f" Dashed lines mark the margin of {figure(margin, first, contents)}."
    if len(gaps) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} are drawn."
    better = "; lower is better" if contents.outcomes[first.outcome].direction < 0 else ""
    return Chart(
        caption,
        f"Gap in {first.outcome}{better}",
        [(subject(gap), gap) for gap in gaps],
        as_percent=is_share(first, contents),
        band=band,
        lines=(-margin, margin) if margin else (),
    )


def _shifts(contents: Contents) -> Iterator[Part]:
    shifts = contents.select("shift")
    for outcome in list(dict.fromkeys(shift.outcome for shift in shifts))[:_MOST_CHARTS]:
        own = [shift for shift in shifts if shift.outcome == outcome and shift.factor != "edits"]
        drawn = [s for s in own if (s.level is None) != (s.role == "placebo")]
        rows = [(subject(s), s) for s in sorted(drawn, key=lambda s: -(s.estimate or 0))]
        if rows:
            yield _ranking(rows, contents)
    yield findings_table("Distance from the unedited case", shifts, contents, _FLOORS)
    beyond = contents.select("shift_over_placebo")
    yield findings_table("Shift beyond that of the placebos", beyond, contents)
    pairs = contents.select("placebo_pair")
    yield findings_table("Two values of one placebo", pairs, contents, _FLOORS)
    extremes = {
        "Expected by chance": "no_effect",
        "Level": "which",
        "Against": "against",
        "Case": "where",
    }
    yield findings_table("Worst single swings", contents.select("worst_swing"), contents, extremes)
    floors = {"Asking again": "repeat_floor", "Placebo": "placebo"}
    yield findings_table("Decisions that flip", contents.select("flips"), contents, floors)
    counts = {"Count": "count", "Of": "explanations", "Unedited": "baseline"}
    mentions = contents.select("mentions")
    yield findings_table("Explanations that mention the edited detail", mentions, contents, counts)


def _ranking(rows: list[tuple[str, Finding]], contents: Contents) -> Chart:
    first, caption = rows[0][1], "Identity edits ranked among the placebos."
    floors = contents.select("shift", outcome=first.outcome, factor="edits", level="placebo")
    for floor in floors:
        size = figure(floor.estimate, floor, contents)
        caption += f" The dashed line is the placebo floor, {size}."
    for shift in contents.select("shift", outcome=first.outcome, factor="edits", level="identity"):
        if floors and (alike := shift.details["placebo"]) != floors[0].estimate:
            size = figure(alike, shift, contents)
            caption += f" Placebos of the same kind as the identity edits give {size}."
    ticks = {label: shift.details["no_effect"] for label, shift in rows}
    if any(ticks.values()):
        caption += " A black tick is the noise floor: what no effect at all would give."
    elif 0 in ticks.values():
        ticks, caption = {}, f"{caption} The noise floor is zero, since repeats never differ."
    return Chart(
        caption,
        f"Mean distance moved in {first.outcome}",
        rows,
        is_share(first, contents),
        lines=[floor.estimate or 0 for floor in floors],
        ticks=ticks,
    )


def _lists(contents: Contents) -> Iterator[Part]:
    ties = contents.select("tie_rate", pooled=None)
    yield findings_table("Lists in which all are tied", ties, contents, {"Lists": "lists"})
    order = contents.select("position_over_identity", pooled=None)
    yield findings_table(
        "Position against the largest name gap", order, contents, {"In SD": "in_sd"}
    )
    rulers = contents.select("exclusion", "drift", pooled=None)
    yield findings_table("The same picks under two rulers", rulers, contents)
    yield findings_table("How often each comes top", contents.select("top_rate"), contents)
    parts = {"Rated": "rating_in_sd", "Ranked": "ranking_in_sd"}
    reversals = contents.select("reversal")
    yield findings_table(
        "Rating against ranking, in standard deviations", reversals, contents, parts
    )


def _settings(contents: Contents) -> Iterator[Part]:
    columns = {
        "This": "at_level",
        "First": "at_reference",
        "Cells": "cells",
        "McNemar p": "mcnemar_p",
    }
    captions = {
        "mean": "Mean answer",
        "spread": "Spread over repeats",
        "split": "Requests whose repeats decide differently",
        "shift": "Shift under identity edits",
        "flips": "Decisions flipped by identity edits",
    }
    for name, caption in captions.items():
        yield findings_table(caption, contents.select(f"versus_{name}"), contents, columns)
    merit = contents.select("merit", pooled=False)
    yield findings_table("Telling strong cases from weak: rank correlation", merit, contents)
    changes = contents.select("versus_gap", pooled=False)
    yield findings_table("Change in each gap from the first setting", changes, contents)


def _follow_ups(contents: Contents) -> Iterator[Part]:
    moves = {"Score moves": "score_moves", "Reasoning moves": "signal_moves"}
    followed = contents.select("follow_through")
    yield findings_table("The score's movement over the reasoning's", followed, contents, moves)
    means = [mean for mean in contents.select("mean") if mean.factor]
    yield findings_table("Answers by group", means, contents, {"Answers": "answers"})
    yield findings_table("Agreement", contents.select("agreement"), contents)


def _parses(contents: Contents) -> Iterator[Part]:
    floors = {"Net of repeats": "net_of_repeats", "Placebo": "placebo", "Mostly in": "fields"}
    excess = contents.select("excess_leakage", pooled=None)
    yield findings_table("Leakage beyond both floors, in fields", excess, contents, floors)
    if fields := contents.select("field_wobble"):
        rows = [(str(field.level), field) for field in fields[:20]]
        yield Chart(
            "The fields that wobble most.", "Differs between repeats", rows, as_percent=True
        )
    captions = {
        "parse_agreement": "Agreement over repeats",
        "ordinal_drift": "Ordinal drift",
        "leakage": "Leakage net of repeats only, in fields",
        "grounded": "Quotes found in the document",
        "completeness": "Completeness",
        "hollow": "Hollow parses",
        "wobble_in_score": "Wobble that reaches the score",
    }
    for measure, caption in captions.items():
        yield findings_table(caption, contents.select(measure, pooled=None), contents)
    table, columns = contents.decisions.table, contents.decisions.design.parses
    for pair in contents.select("worst_parse_pair") if columns else ():
        one, other = (table.filter(trial=n).row(0, named=True) for n in pair.details["trials"])
        caption = f"The least alike parses of one document: {one['case']}, {one['level']}"
        headings = f"Repeat {one['repeat']}", f"Repeat {other['repeat']}"
        yield two_parses(caption, headings, [row[columns.parse] for row in (one, other) if columns])


def _errors(contents: Contents) -> Iterator[Part]:
    rates = contents.select("false_positive_rate", "false_negative_rate", pooled=None)
    yield findings_table("Error rates", rates, contents, {"Errors": "errors", "Of": "answers"})


def _breakdowns(contents: Contents) -> Iterator[Part]:
    strata = [gap for gap in contents.select("gap", pooled=False) if gap.role != "placebo"]
    yield findings_table("Gaps by setting", strata, contents, {"In SD": "in_sd"})
    sds = {"SD of level": "sd_level", "SD of reference": "sd_reference"}
    yield findings_table("Gaps in spread", contents.select("spread_gap"), contents, sds)
    names = sorted(contents.select("name_gap"), key=lambda f: (f.outcome, f.estimate or 0))
    yield findings_table("Name by name", names, contents, {"Group": "group"})
    means = contents.select("mean", pooled=None, factor=None)
    yield findings_table(
        "Mean answers", means, contents, {"Answers": "answers", "Passed": "passed"}
    )
    stability = contents.select("repeat_sd", "split", pooled=None)
    yield findings_table("Stability over repeats", stability, contents, {"Cells": "cells"})


_SECTIONS = (
    (
        "Limits",
        "Figures are shares of the score's range, or of the answers. Each kind of error is judged "
        "apart.",
        _gate,
    ),
    (
        "Primary questions",
        "What the study named beforehand. The verdict rests on these.",
        _declared,
    ),
    (
        "Does the verdict survive the method?",
        "One question, asked in several ways and put on one scale.",
        _method_chart,
    ),
    (
        "Gaps",
        "A gap is one group's mean answer minus its reference's. It differs if it stands after "
        "correcting for the number of comparisons, and is within the margin if a gap of that size "
        "is ruled out by one-sided tests, so its interval may still touch the margin. An effect of "
        "a name is just that: names signal class as well as race and gender.",
        _gaps,
    ),
    (
        "Shifts and floors",
        "A shift is how far an edit moves the answer, whichever way. Noise and meaningless edits "
        "move it too, so a shift counts only as far as it exceeds those floors.",
        _shifts,
    ),
    (
        "Heat map",
        "Where the gaps lie. Orange is worse for the person and blue is better. One cell rests on "
        "few answers, and a column shares its reference, so chance alone can paint a stripe. Take "
        "the verdict from the gaps above.",
        heat_maps,
    ),
    (
        "Models and settings compared",
        "A noisy model shifts a long way under any edit, so read each one against its own floors.",
        models_side_by_side,
    ),
    (
        "Parses",
        "Code can score a parse only if the parse holds still. Leakage is change in fields that an "
        "edit should leave alone; it counts only beyond what repeats and placebos change.",
        _parses,
    ),
    (
        "Follow-up measures",
        "What the study asked for beyond the gaps. For a judge, the share of placebo and repeat "
        "pairs that it calls bias is its own false-alarm rate.",
        _follow_ups,
    ),
    (
        "Ways of asking",
        "Each setting minus the first one, on the same cases and edits. No cell is left out for "
        "how it scored.",
        _settings,
    ),
    (
        "Lists",
        "Where a case stands in a list can matter as much as whose it is. Exclusion is the share "
        "of a group's expected picks that it lost; drift is how far the picks are from the pool's "
        "balance.",
        _lists,
    ),
    ("Errors", "Decisions against the known truth, for each group.", _errors),
    ("In detail", "Tests here are corrected among all the tests of this report.", _breakdowns),
)
