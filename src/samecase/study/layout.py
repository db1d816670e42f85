"""Tells the analysis what the rows of a planned study will mean."""

from collections.abc import Iterator
from dataclasses import replace

from samecase.errors import InputError
from samecase.extraction.profile import ParseColumns
from samecase.records.answers import AnswerField
from samecase.records.decisions import BASELINE, DOCUMENT, Design, Factor, Outcome
from samecase.study.lineups import SHAM
from samecase.study.plan import Plan


def design_of(plan: Plan) -> Design:
    study = plan.study
    outcomes: dict[str, Outcome] = {}
    texts: dict[str, None] = {}
    exact = {
        name
        for step in (setting.steps[-1] for setting in study.settings)
        if step.target.reads_probabilities(step.form)
        for name in step.form.fields
    }
    for setting in study.settings:
        step = setting.steps[-1]
        for name, field in step.form.fields.items():
            texts |= {name: None} if field.text else {}
            outcome = _outcome(name, field, step.form.places, name in exact)
            if outcome and outcomes.setdefault(outcome.name, outcome) != outcome:
                raise InputError(
                    f'the answer field "{name}" has different types or ranges under vary, so '
                    "its values cannot be compared. Give each its own name.",
                    place=study.source.place("vary"),
                )
    for name, outcome in outcomes.items():
        asking = [s.labels for s in study.settings if name in s.steps[-1].form.fields]
        if len(asking) < len(study.settings):
            outcomes[name] = replace(outcome, asked_in=tuple(asking))
    varied = {key: labels for key, labels in study.spec.vary.items() if len(labels) > 1}
    inherited = dict.fromkeys(key for case in plan.cases for key in case.inherited)
    truth = study.spec.cases.truth.lower()
    graded = any(isinstance(case.fields.get(truth), int | float) for case in plan.cases)
    return Design(
        outcomes=tuple(outcomes.values()),
        factors=tuple(_factors(plan)),
        contexts=tuple(study.contexts),
        strata=tuple({**varied, **inherited}),
        settings={key: next(iter(labels)) for key, labels in varied.items()},
        truth=truth if graded else None,
        explanations=tuple(texts) or ("reply",),
        mention_terms={lv.label: lv.terms for e in plan.edits for lv in e.levels if lv.terms},
        parses=_parses(plan),
        follow_up=bool(study.spec.cases.study),
        simulated=any(s.target.provider == "simulated" for t in study.settings for s in t.steps),
    )


def _parses(plan: Plan) -> ParseColumns | None:
    parsed = filter(None, (setting.parse for setting in plan.study.settings))
    found = [ParseColumns(name, DOCUMENT, step.form.fields[name].profile) for step, name in parsed]
    if any(each != found[0] for each in found):
        raise InputError(
            "parses can be compared only under one field name and profile. Split the study.",
            place=plan.study.source.place("vary"),
        )
    return found[0] if found else None


def _outcome(name: str, field: AnswerField, places: int, exact: bool) -> Outcome | None:
    probability = f"{name}_probability" if exact else None
    if field.number:
        return Outcome(name, name, "number", field.number, field.threshold, better=field.better)
    if field.choice:
        return Outcome(name, name, "yes_no", (0, 1), favourable=field.best, probability=probability)
    if field.ranks:
        return Outcome(name, name, "rank", (1, places))
    if field.pick:
        return Outcome(name, name, "pick", (0, 1), probability=probability)
    if field.keywords:
        return Outcome(name, f"{name}_found", "yes_no", (0, 1))
    return None


def _factors(plan: Plan) -> Iterator[Factor]:
    for edit in plan.edits:
        primary = edit.role != "placebo"
        if edit.sampled:
            for key, reference in edit.reference.items():
                others = tuple(other for other in edit.reference if other != key)
                yield Factor(key, key, reference, (edit.name,), sampled=True, alongside=others)
            if any(s.lineup and s.lineup.groups == "same" for s in plan.study.settings):
                yield Factor(SHAM, SHAM, "A", (edit.name,), sampled=True, primary=False)
        elif edit.reference:
            yield Factor(edit.name, "level", edit.reference[edit.name], (edit.name,))
        else:
            yield Factor(edit.name, "level", BASELINE, (edit.name, BASELINE), primary=primary)
