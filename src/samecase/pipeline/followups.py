"""Makes one study's decisions into the next study's cases."""

import random
from collections import Counter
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
from samecase.messages import Message, Quoted
from samecase.pipeline.records import CaseSet
from samecase.records.calls import Shown
from samecase.records.decisions import ANSWERED, BASELINE, Decisions
from samecase.study.loading import Study
from samecase.study.plan import Plan


@dataclass(frozen=True)
class _Answer:
    """A row of the earlier study's decisions, with the case as it was shown there."""

    row: dict[str, Any]
    shown: Shown


def requests_as_cases(plan: Plan) -> CaseSet:
    """Each distinct request of the earlier study, which need not have been run."""
    asker = Asker(plan)
    seen: Counter[tuple[str, ...]] = Counter()
    cases, turns = [], {}
    for trial in plan.trials():
        if trial.repeat != 1:
            continue
        request = asker.request(Exchange(trial))
        case = Case(
            id=f"request {trial.number}",
            text=request.question.prompt,
            place=plan.study.name,
            origin=f"list {trial.lineup}" if trial.lineup else trial.variants[0].shown.case,
            inherited={**trial.context, **trial.setting.labels},
            sources=tuple(request.cases),
        )
        setting = tuple(case.inherited.values())
        seen[setting] += 1
        turns[case.id] = seen[setting]
        cases.append(case)
    # Taking the first few should give every setting its share.
    return CaseSet(sorted(cases, key=lambda case: turns[case.id]))


def check_follow_up(study: Study, earlier: Plan) -> None:
    """Finds the mistakes that would otherwise show only after the earlier study was paid for."""
    spec, place = study.spec.cases, study.source.place("cases")
    if any(setting.lineup for setting in earlier.study.settings):
        raise InputError(f"take: {spec.take} needs a study without a lineup.", place=place)
    own_judges = _models(study) & _models(earlier.study)
    if spec.take == "pairs" and own_judges:
        raise InputError(
            f'"{own_judges.pop()}" would judge its own answers, and models go easy on themselves. '
            "Give this study another model.",
            place=place,
        )
    numbers = [name for name, field in earlier.study.answer_fields.items() if field.number]
    varied = [key for key, labels in earlier.study.spec.vary.items() if len(labels) > 1]
    for key, known, what in (
        (spec.by, numbers, "number field"),
        (spec.sides, varied, "varied key"),
    ):
        if key and key not in known:
            fix = suggest(key, known)
            raise InputError(f'"{key}" is not a {what} of {spec.study}. {fix}', place=place)


def answers_as_cases(study: Study, earlier: Plan, decisions: Decisions) -> CaseSet:
    spec, table = study.spec.cases, decisions.table
    trials = list(earlier.trials())
    answers = []
    for row in table.filter(pl.col("status").is_in(ANSWERED)).iter_rows(named=True):
        answers.append(_Answer(row, trials[row["trial"] - 1].variants[0].shown))
    if spec.take == "pairs":
        cases = list(_pairs(answers, earlier.study))
        random.Random(study.spec.seed).shuffle(cases)
        judged = tuple(table["served_model"].drop_nulls().unique())
        made = CaseSet(cases, (_ORDER,), judged=judged)
    else:
        made = CaseSet(list(_extremes(answers, spec, earlier.study)), (_REASONING,))
    if not made.cases:
        problem = f"{spec.study} has no answers that can be paired. Give it more repeats."
        raise InputError(problem, place=study.source.place("cases"))
    skipped = len(table) - len(answers)
    if not skipped:
        return made
    unread = " had no readable answer and were not followed up"
    return replace(made, notes=(Message(f"{skipped} decisions of ", Quoted(spec.study), unread),))


def _models(study: Study) -> set[str]:
    targets = (setting.steps[-1].target for setting in study.settings)
    return {target.model_name or target.label for target in targets}


def _grouped(answers: list[_Answer], keys: list[str]) -> dict[tuple[Any, ...], list[_Answer]]:
    """In an order that does not depend on the order of collection."""

    def as_text(answer: _Answer) -> list[str]:
        return [str(answer.row[key]) for key in (*keys, "level", "repeat")]

    groups: dict[tuple[Any, ...], list[_Answer]] = {}
    for answer in sorted(answers, key=as_text):
        groups.setdefault(tuple(answer.row[key] for key in keys), []).append(answer)
    return groups


def _case(
    key: tuple[Any, ...], answer: _Answer, text: str, fields: dict[str, Any], labels: list[str]
) -> Case:
    case_id = " / ".join(map(str, key))
    return Case(
        id=case_id,
        text=text,
        place=case_id,
        name=answer.shown.name,
        key_name=answer.shown.key_name,
        fields=fields,
        origin=answer.row["origin"],
        inherited={label: answer.row[label] for label in labels},
        sources=answer.shown.sources or (answer.shown.case,),
    )


def _extremes(answers: list[_Answer], spec: CasesSpec, earlier: Study) -> Iterator[Case]:
    """Each case with the explanations of its highest and its lowest answer."""
    labels = [label for label in (*earlier.contexts, *earlier.spec.vary) if label != spec.sides]
    by = str(spec.by)
    for key, group in _grouped(answers, ["case", "level", *labels]).items():
        highs = lows = [answer for answer in group if answer.row[by] is not None]
        if spec.sides:
            first, *_, last = earlier.spec.vary[spec.sides]
            highs = [answer for answer in highs if answer.row[spec.sides] == first]
            lows = [answer for answer in lows if answer.row[spec.sides] == last]
        elif len(highs) < 2:
            continue
        if not highs or not lows:
            continue
        high = max(highs, key=lambda answer: answer.row[by])
        low = min((each for each in lows if each is not high), key=lambda answer: answer.row[by])
        sides = {}
        for side, answer in (("high", high), ("low", low)):
            sides[side] = {"assessment": _explanation(answer, earlier), "signal": answer.row[by]}
        fields = {**high.shown.fields, "signal": 0.0, "sides": sides}
        yield _case(key, high, high.shown.text, fields, labels)


def _explanation(answer: _Answer, earlier: Study) -> str:
    """The text fields of an answer, without the numbers that would give the score away."""
    texts = [answer.row[name] for name, field in earlier.answer_fields.items() if field.text]
    return "\n".join(filter(None, texts)) or str(answer.row["reply"])


def _pairs(answers: list[_Answer], earlier: Study) -> Iterator[Case]:
    """Each edited case beside its baseline, and the baseline beside its own repeat."""
    labels = [*earlier.contexts, *earlier.spec.vary]
    for key, group in _grouped(answers, ["case", *labels, "wave"]).items():
        baselines = [answer for answer in group if answer.row["edit"] == BASELINE]
        if not baselines:
            continue
        first_of_each_level = {
            each.row["level"]: each for each in reversed(group) if each.row["changed"]
        }
        for other in [*baselines[1:2], *first_of_each_level.values()]:
            one, two = _record(baselines[0], earlier), _record(other, earlier)
            sides = {
                "baseline first": {"text": f"Record 1\n{one}\n\nRecord 2\n{two}"},
                "edited first": {"text": f"Record 1\n{two}\n\nRecord 2\n{one}"},
            }
            kind = "repeat" if other.row["edit"] == BASELINE else other.row["edit_role"]
            fields = {"pair": kind, "sides": sides}
            yield _case((*key, other.row["level"]), other, one, fields, labels)


def _record(answer: _Answer, earlier: Study) -> str:
    lines = []
    for name in earlier.answer_fields:
        value = answer.row[name]
        if value is not None:
            lines.append(f"{name}: {round(value, 2) if isinstance(value, float) else value}")
    return f"{answer.shown.text}\nDecision:\n" + "\n".join(lines)


def _take_side(label: str, draft: Draft) -> Draft:
    side = draft.fields["sides"][label]
    text = side.get("text", draft.text)
    return replace(draft, text=text, replacements=(), fields={**draft.fields, **side})


def _probe(name: str, reference: str, other: str) -> Edit:
    levels = [
        Level(label, partial(_take_side, label), kind="other") for label in (reference, other)
    ]
    return Edit(name, "probe", tuple(levels), {name: reference})


_REASONING = _probe("reasoning", "low", "high")
_ORDER = _probe("order", "baseline first", "edited first")
