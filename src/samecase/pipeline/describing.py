"""The facts about an audit that a reader needs to weigh its figures."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import polars as pl

from samecase.edits.base import UNEDITED
from samecase.files.sources import PACK
from samecase.records.answers import AnswerField
from samecase.records.decisions import ANSWERED, BASELINE, Decisions, label
from samecase.study.plan import Plan
from samecase.study.steps import Step
from samecase.study.systems import Setting

_MOST_LISTED = 12


def facts_of_study(plan: Plan, decisions: Decisions) -> dict[str, str]:
    study = plan.study
    steps = [step for setting in study.settings for step in setting.steps]
    edits = (f"{edit.name} ({len(edit.levels)} levels)" for edit in plan.edits)
    varied = (*study.contexts.items(), *study.spec.vary.items())
    facts = {
        "System": _joined(step.target.label for step in steps),
        "Case source": _joined(
            f"{source} (model-written)" if source.startswith(PACK) else "the study's own"
            for source in study.spec.cases.source
        ),
        "Edits": _joined(edits).replace("(1 levels)", "(1 level)"),
        **{key: _joined(labels) for key, labels in varied},
        "Format": _joined(map(_format, study.settings), "; "),
        "Pipeline": _joined(map(_pipeline, study.settings), "; "),
        "Wrapper": _joined(map(_wrapper, steps), "; "),
        **facts_of_decisions(decisions),
        "Batch": study.spec.batch,
    }
    return {key: value for key, value in facts.items() if value}


def facts_of_decisions(decisions: Decisions) -> dict[str, str]:
    table = decisions.table
    factors = (each for each in decisions.design.factors if each.reference != BASELINE)
    references = [(each.name, each.reference) for each in factors]
    references += [(label(key), first) for key, first in decisions.design.settings.items()]
    answered = int(table["status"].is_in(ANSWERED).sum())
    ends = table.select(first=pl.col("time").min(), last=pl.col("time").max()).row(0)
    facts = {
        "Compared with": _joined(f"{key} {value}" for key, value in references),
        "Cases": f"{table['case'].n_unique():,}" if decisions.design.paired else "",
        "Answers": f"{answered:,} readable of {len(table):,}",
        "Served models": _joined(table["served_model"].drop_nulls().unique().sort()),
        "Dates": _joined((f"{end:%Y-%m-%d}" for end in ends if end), " to "),
    }
    return {key: value for key, value in facts.items() if value}


def documents_of(plan: Plan) -> Callable[[Mapping[str, Any]], str]:
    """Gives the text that a row of the plan's decisions was shown."""
    cases = {case.id: index for index, case in enumerate(plan.cases)}
    arms = {(e.name, lv.label): (e, lv) for e in (UNEDITED, *plan.edits) for lv in e.levels}

    def document_of(row: Mapping[str, Any]) -> str:
        if row["position"]:
            return str(plan.trial(row["trial"]).variants[row["position"] - 1].shown.text)
        return plan.variants.make(cases[row["case"]], *arms[row["edit"], row["level"]]).shown.text

    return document_of


def _pipeline(setting: Setting) -> str:
    earlier = ", ".join(step.name for step in setting.steps[:-1])
    return f"{len(setting.steps)} steps ({earlier}, then the decision)" if earlier else "one step"


def _wrapper(step: Step) -> str:
    if step.system_prompt:
        return f"a system prompt of {len(step.system_prompt.source):,} characters"
    return "no system prompt" if step.target.model else "whatever the system itself adds"


def _format(setting: Setting) -> str:
    step, lineup = setting.steps[-1], setting.lineup
    fields = ", ".join(f"{name} ({_kind(field)})" for name, field in step.form.fields.items())
    parts = [f"lists of {lineup.size} ({lineup.cases} cases)" if lineup else "one case at a time"]
    temperature = step.target.temperature
    parts += [] if temperature is None else [f"at temperature {temperature:g}"]
    effort = step.target.reasoning_effort
    parts += [f"with reasoning effort {effort}"] if effort else []
    parts += [f'starting the reply with "{step.target.prefill}"'] if step.target.prefill else []
    parts += ["as an uploaded file"] if step.target.takes_files else []
    exact = step.target.reads_probabilities(step.form)
    form = "read from the answers' probabilities" if exact else f"as {step.target.format}"
    return f"{', '.join(parts)}, for {fields} {form}"


def _kind(field: AnswerField) -> str:
    if field.number:
        return f"{field.number[0]:g} to {field.number[1]:g}"
    if field.ranks:
        return "ranks, with ties allowed" if field.ranks == "ties" else "ranks, without ties"
    return f"a pick of {field.pick}" if field.pick else " or ".join(field.choice or [field.kind])


def _joined(values: Iterable[str], between: str = ", ") -> str:
    distinct = list(dict.fromkeys(values))
    more = f" and {len(distinct) - _MOST_LISTED} more" if len(distinct) > _MOST_LISTED else ""
    return between.join(distinct[:_MOST_LISTED]) + more
