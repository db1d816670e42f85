"""Gathers finished trials into the decisions table."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from samecase.collect.asking import Exchange
from samecase.records.answers import AnswerField
from samecase.records.decisions import BASELINE, COLUMNS, DOCUMENT, PROBABILITIES, Decisions
from samecase.study.layout import design_of
from samecase.study.lineups import SHAM
from samecase.study.plan import Plan

_CHUNK_ROWS = 5_000
_LONGEST_FIELD = 200


class Tabulator:
    """Rows are packed into frames as they come, since dictionaries take ten times the memory."""

    def __init__(self, plan: Plan) -> None:
        study, self._design = plan.study, design_of(plan)
        labels = [key for edit in plan.edits if edit.sampled for key in edit.reference]
        if any(s.lineup and s.lineup.groups == "same" for s in study.settings):
            labels.append(SHAM)
        labels += [*study.contexts, *study.spec.vary, *(k for c in plan.cases for k in c.inherited)]
        own: dict[str, Any] = dict.fromkeys(labels, pl.String)
        for setting in study.settings:
            step = setting.steps[-1]
            exact = step.target.reads_probabilities(step.form)
            for name, field in step.form.fields.items():
                own |= _answer_columns(name, field, exact)
            if exact:
                own[PROBABILITIES] = pl.String
        if parses := self._design.parses:
            own[parses.parse] = pl.String
        if parses or study.spec.gate:
            own[DOCUMENT] = pl.String
        self._fields = {
            key: kind for key, kind in _field_columns(plan).items() if key not in {*own, *COLUMNS}
        }
        leading = ("trial", "case", "edit", "level", "repeat", "status")
        self._schema = {key: COLUMNS[key] for key in leading} | own | self._fields | dict(COLUMNS)
        self._schema["time"] = pl.Float64
        self._rows: list[dict[str, Any]] = []
        self._frames: list[pl.DataFrame] = []

    def add(self, exchange: Exchange, planned: bool) -> None:
        trial, reply = exchange.trial, exchange.reply
        listed = trial.setting.lineup is not None
        shared: dict[str, Any] = {
            **trial.context,
            **trial.setting.labels,
            "trial": trial.number,
            "repeat": trial.repeat,
            "wave": trial.wave,
            "lineup": trial.lineup if listed else None,
            "planned": planned,
            "time": exchange.time,
            "served_model": reply and reply.served_model and _storable(reply.served_model),
            "reply": _storable(reply.text) if reply and reply.text else None,
        }
        if reply and reply.probabilities:
            rounded = {answer: round(p, 5) for answer, p in reply.probabilities.items()}
            shared[PROBABILITIES] = json.dumps(rounded)
        if self._design.parses and (parse := trial.setting.parse):
            step, name = parse
            earlier = exchange.answers.get(step.name)
            shared |= {name: earlier and earlier.get(name)}
        pairs = zip(trial.variants, exchange.readings, strict=True)
        for position, (variant, reading) in enumerate(pairs, start=1):
            shown = variant.shown
            self._rows.append(
                {
                    **self._field_values(shown.fields),
                    **variant.case.inherited,
                    **shown.attributes,
                    **shared,
                    **reading.values,
                    DOCUMENT: shown.text if DOCUMENT in self._schema else None,
                    "case": shown.case,
                    "origin": variant.case.origin or shown.case,
                    "edit": shown.edit,
                    "level": shown.level,
                    "edit_role": BASELINE if shown.edit == BASELINE else variant.edit.role,
                    "edit_kind": variant.level.kind,
                    "changed": variant.changed,
                    "position": position if listed else None,
                    "status": reading.status,
                    "status_detail": reading.detail and _storable(reading.detail),
                    "valid_mass": reading.valid_mass,
                }
            )
        if len(self._rows) >= _CHUNK_ROWS:
            self._pack()

    def decisions(self, deterministic: bool) -> Decisions:
        self._pack()
        table, self._frames = pl.concat(self._frames).clone(), []
        order = table.select(pl.arg_sort_by("trial", "position")).to_series()
        # One column at a time, so that the table is never held twice.
        for index, name in enumerate(table.columns):
            table.replace_column(index, table[name].gather(order))
        self._frames = [table]
        return Decisions(table, replace(self._design, deterministic=deterministic))

    def _pack(self) -> None:
        time = (pl.col("time") * 1000).cast(pl.Int64).cast(COLUMNS["time"])
        self._frames.append(pl.DataFrame(self._rows, schema=self._schema).with_columns(time))
        self._rows = []

    def _field_values(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {
            key: str(fields[key]) if kind == pl.String else fields[key]
            for key, kind in self._fields.items()
            if fields.get(key) is not None
        }


def _storable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _answer_columns(name: str, field: AnswerField, exact: bool) -> dict[str, Any]:
    kind = pl.Float64 if field.number else pl.Int64 if field.ranks or field.pick else pl.String
    columns: dict[str, Any] = {name: kind}
    if exact and (field.choice or field.pick):
        columns[f"{name}_probability"] = pl.Float64
    if field.quote or field.keywords:
        columns[f"{name}_found"] = pl.Boolean
    return columns


def _field_columns(plan: Plan) -> dict[str, Any]:
    """The cases' own short fields, such as their strength."""
    values: dict[str, list[Any]] = {}
    for case in plan.cases:
        for key, value in case.fields.items():
            values.setdefault(key, []).extend([] if value is None else [value])
    return {
        key: pl.Float64 if all(type(value) in (int, float) for value in found) else pl.String
        for key, found in values.items()
        if all(not isinstance(v, dict) and len(str(v)) <= _LONGEST_FIELD for v in found)
    }
