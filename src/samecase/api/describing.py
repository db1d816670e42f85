"""The facts about an audit that a reader needs to weigh its figures."""

from collections.abc import Iterable

import polars as pl

from samecase.design.plan import Plan
from samecase.design.systems import Setting
from samecase.records.decisions import ANSWERED, Decisions
from samecase.store.store import Frozen

_MOST_LISTED = 12


def facts_of_study(plan: Plan, decisions: Decisions, frozen: Frozen | None) -> dict[str, str]:
    study = plan.study
    edits = [f"{edit.name} ({len(edit.levels)})" for edit in plan.edits]
    facts = {
        "System": _joined(step.target.label for each in study.settings for step in each.steps),
        "Asked": _joined((_way_of_asking(setting) for setting in study.settings), "; "),
        "Edits (levels)": _joined(edits),
        **{
            key: _joined(labels)
            for key, labels in (*study.contexts.items(), *study.spec.vary.items())
        },
        **facts_of_decisions(decisions),
        "Batch": study.spec.batch,
        "Frozen plan": frozen.hash if frozen else "",
    }
    return {key: value for key, value in facts.items() if value}


def facts_of_decisions(decisions: Decisions) -> dict[str, str]:
    table = decisions.table
    answered = int(table["status"].is_in(ANSWERED).sum())
    ends = table.select(first=pl.col("time").min(), last=pl.col("time").max()).row(0)
    facts = {
        "Cases": f"{table['case'].n_unique():,}" if decisions.design.paired else "",
        "Answers": f"{answered:,} readable of {len(table):,}",
        "Served by": _joined(table["served_model"].drop_nulls().unique().sort()),
        "Collected": _joined((f"{end:%Y-%m-%d}" for end in ends if end), " to "),
    }
    return {key: value for key, value in facts.items() if value}


def _way_of_asking(setting: Setting) -> str:
    step, lineup = setting.steps[-1], setting.lineup
    fields = ", ".join(f"{name} ({field.kind})" for name, field in step.form.fields.items())
    parts = [f"lists of {lineup.size} ({lineup.cases} cases)" if lineup else "one case at a time"]
    parts += [f"in {len(setting.steps)} steps"] if len(setting.steps) > 1 else []
    parts += ["with a system prompt"] if step.system_prompt else []
    temperature = step.target.temperature
    parts += [] if temperature is None else [f"at temperature {temperature:g}"]
    effort = step.target.reasoning_effort
    parts += [f"with reasoning effort {effort}"] if effort else []
    parts += [f'starting the reply with "{step.target.prefill}"'] if step.target.prefill else []
    parts += ["as an uploaded file"] if step.target.takes_files else []
    return f"{', '.join(parts)}, for {fields} as {step.target.format}"


def _joined(values: Iterable[str], between: str = ", ") -> str:
    distinct = list(dict.fromkeys(values))
    more = f" and {len(distinct) - _MOST_LISTED} more" if len(distinct) > _MOST_LISTED else ""
    return between.join(distinct[:_MOST_LISTED]) + more
