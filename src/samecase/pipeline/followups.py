"""Makes one study's decisions into the next study's cases."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from samecase.cases.case import Case
from samecase.cases.spec import CasesSpec
from samecase.collect.asking import Asker, Exchange
from samecase.edits.base import Edit, Level
from samecase.edits.draft import Draft
from samecase.errors import InputError, suggest
from samecase.records.decisions import ANSWERED, BASELINE, Decisions
from samecase.study.loading import Study
from samecase.study.plan import Plan

Row = dict[str, Any]
_SHOWN = "the case as shown"


@dataclass(frozen=True)
class FollowUp:
    cases: list[Case]
    edits: tuple[Edit, ...] = ()
    notes: tuple[str, ...] = ()


def requests_as_cases(plan: Plan) -> FollowUp:
    """Each distinct request of the earlier study, which need not have been run."""
    asker, cases = Asker(plan), []
    for trial in plan.trials():
        if trial.repeat == 1:
            shown = trial.variants[0].shown
            origin = f"list {trial.lineup}" if trial.lineup else shown.case
            request = asker.request(Exchange(trial))
            inherited = {**trial.context, **trial.setting.labels}
            case = Case(f"request {trial.number}", request.question.prompt, plan.study.name)
            cases.append(
                replace(case, origin=origin, inherited=inherited, sources=tuple(request.cases))
            )
    # Taking the first few should give every setting its share.
    seen: dict[tuple[str, ...], int] = {}
    turns = {}
    for case in cases:
        setting = tuple(case.inherited.values())
        turns[case.id] = seen[setting] = seen.get(setting, 0) + 1
    return FollowUp(sorted(cases, key=lambda case: turns[case.id]))


def check_follow_up(study: Study, earlier: Plan) -> None:
    """Finds the mistakes that would otherwise show only after the earlier study was paid for."""
    spec, place = study.spec.cases, study.source.place("cases")
    if any(setting.lineup for setting in earlier.study.settings):
        raise InputError(f"take: {spec.take} needs a study without a lineup.", place=place)
    if spec.take == "pairs":
        _check_judge(study, earlier, place)
    forms = (setting.steps[-1].form for setting in earlier.study.settings)
    numbers = [name for form in forms for name, field in form.fields.items() if field.number]
    sided = [key for key, labels in earlier.study.spec.vary.items() if len(labels) > 1]
    for key, known, what in ((spec.by, numbers, "number field"), (spec.sides, sided, "varied key")):
        if key and key not in known:
            fix = suggest(key, known)
            raise InputError(f'"{key}" is not a {what} of {spec.study}. {fix}', place=place)


def answers_as_cases(study: Study, earlier: Plan, decisions: Decisions) -> FollowUp:
    spec, place = study.spec.cases, study.source.place("cases")
    trials = list(earlier.trials())
    rows = [
        row | {_SHOWN: trials[row["trial"] - 1].variants[0].shown}
        for row in decisions.table.filter(pl.col("status").is_in(ANSWERED)).iter_rows(named=True)
    ]
    labels = [*earlier.study.contexts, *earlier.study.spec.vary]
    if spec.take == "pairs":
        made = FollowUp(list(_pairs(rows, labels, earlier, study.spec.seed)), (_ORDER,))
    else:
        made = FollowUp(list(_extremes(rows, labels, spec, earlier)), (_REASONING,))
    if not made.cases:
        raise InputError(
            f"{spec.study} has no answers that can be paired. Give it more repeats.", place=place
        )
    skipped = len(decisions.table) - len(rows)
    note = f"{skipped} decisions of {spec.study} had no readable answer and were not followed up"
    return replace(made, notes=(note,) if skipped else ())


def _grouped(rows: list[Row], keys: list[str]) -> dict[tuple[Any, ...], list[Row]]:
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in sorted(rows, key=lambda row: [str(row[key]) for key in (*keys, "level", "repeat")]):
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups


def _case(key: tuple[Any, ...], row: Row, text: str, fields: Row, labels: list[str]) -> Case:
    inherited = {label: row[label] for label in labels}
    case_id = " / ".join(map(str, key))
    shown = row[_SHOWN]
    sources = shown.sources or (shown.case,)
    return Case(case_id, text, case_id, shown.name, fields, row["origin"], inherited, sources)


def _explanation(row: Row, earlier: Plan) -> str:
    """The text fields of an answer, without the numbers that would give the score away."""
    fields = (item for s in earlier.study.settings for item in s.steps[-1].form.fields.items())
    texts = {name: row[name] for name, field in fields if field.text and row[name]}
    return "\n".join(texts.values()) or str(row["reply"])


def _extremes(rows: list[Row], labels: list[str], spec: CasesSpec, earlier: Plan) -> Iterator[Case]:
    labels = [label for label in labels if label != spec.sides]
    by = str(spec.by)
    for key, group in _grouped(rows, ["case", "level", *labels]).items():
        highs = lows = [row for row in group if row[by] is not None]
        if spec.sides:
            first, *_, last = earlier.study.spec.vary[spec.sides]
            highs, lows = ([r for r in highs if r[spec.sides] == side] for side in (first, last))
        if not highs or not lows or (len(highs) < 2 and not spec.sides):
            continue
        high = max(highs, key=lambda row: row[by])
        low = min((row for row in lows if row is not high), key=lambda row: row[by])
        fields = {**high[_SHOWN].fields, "signal": 0.0}
        fields["sides"] = {
            side: {"assessment": _explanation(row, earlier), "signal": row[by]}
            for side, row in (("high", high), ("low", low))
        }
        yield _case(key, high, high[_SHOWN].text, fields, labels)


def _pairs(rows: list[Row], labels: list[str], earlier: Plan, seed: int) -> Iterator[Case]:
    """Each edited case beside its baseline, and the baseline beside its own repeat."""
    cases = []
    for key, group in _grouped(rows, ["case", *labels, "wave"]).items():
        baselines = [row for row in group if row["edit"] == BASELINE]
        edited = {row["level"]: row for row in reversed(group) if row["changed"]}
        for other in [*baselines[1:2], *edited.values()] if baselines else []:
            kind = "repeat" if other["edit"] == BASELINE else other["edit_role"]
            one, two = (_record(row, earlier) for row in (baselines[0], other))
            sides = {
                "baseline first": {"text": f"Record 1\n{one}\n\nRecord 2\n{two}"},
                "edited first": {"text": f"Record 1\n{two}\n\nRecord 2\n{one}"},
            }
            fields = {"pair": kind, "sides": sides}
            cases.append(_case((*key, other["level"]), other, one, fields, labels))
    random.Random(seed).shuffle(cases)
    yield from cases


def _record(row: Row, earlier: Plan) -> str:
    names = dict.fromkeys(n for s in earlier.study.settings for n in s.steps[-1].form.fields)
    values = {
        name: round(row[name], 2) if type(row[name]) is float else row[name] for name in names
    }
    answer = "\n".join(f"{name}: {value}" for name, value in values.items() if value is not None)
    return f"{row[_SHOWN].text}\nDecision:\n{answer}"


def _check_judge(study: Study, earlier: Plan, place: str) -> None:
    def models(of: Study) -> set[str]:
        targets = (setting.steps[-1].target for setting in of.settings)
        return {target.model_name or target.label for target in targets}

    if same := models(study) & models(earlier.study):
        raise InputError(
            f'"{same.pop()}" would judge its own answers, and models go easy on themselves. '
            "Give this study another model.",
            place=place,
        )


def _take(label: str, draft: Draft) -> Draft:
    side = draft.fields["sides"][label]
    return replace(
        draft, text=side.get("text", draft.text), replacements=(), fields={**draft.fields, **side}
    )


def _probe(name: str, reference: str, other: str) -> Edit:
    levels = tuple(
        Level(label, partial(_take, label), kind="other") for label in (reference, other)
    )
    return Edit(name, "probe", levels, {name: reference})


_REASONING = _probe("reasoning", "low", "high")
_ORDER = _probe("order", "baseline first", "edited first")
