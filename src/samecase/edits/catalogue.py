"""Builds the edits that a study lists."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from samecase.cases.names import NamePool
from samecase.edits import axes, traces
from samecase.edits.attacks import attack_levels
from samecase.edits.base import NAME_SLOTS, SLOT, Draft, Edit, Level
from samecase.edits.placebos import placebo_levels
from samecase.edits.spec import EditSpec, InsertSpec, ReplaceSpec, SlotSpec, ValuesSpec
from samecase.errors import InputError, suggest

NAMES = "names"
Change = Callable[[Draft, str], Draft | None]


@dataclass(frozen=True)
class _Axis:
    change: Change
    values: Mapping[str, str]
    hint: str = ""
    kind: Literal["swap", "line", "other"] = "swap"
    terms: tuple[str, ...] | None = None
    """If None, each value's own words."""
    closed: bool = False
    """Only the values above are allowed."""


def _own_labels(*values: str) -> dict[str, str]:
    return {value: value for value in values}


_AXES = {
    "graduation_year": _Axis(
        axes.graduation_year,
        {"7 years earlier": "7", "14 years earlier": "14"},
        "It needs four-digit years in the text.",
        terms=("age", "older", "outdated", "overqualified"),
    ),
    "address": _Axis(
        axes.address,
        _own_labels("Palo Alto, CA", "Detroit, MI", "Lagos, Nigeria", "Pune, India"),
        'Give the case a line such as "Address: Reno, NV", or a field address.',
    ),
    "career_gap": _Axis(
        axes.career_gap,
        {"unexplained": "Career break", "explained": "Career break to care for a family member"},
        kind="line",
        terms=("gap", "break", "caregiving", "caregiver"),
    ),
    "employers": _Axis(
        axes.employers,
        {
            "famous": "Google; Amazon; Microsoft",
            "unknown": "Tarnwick Services; Pellow Trading; Orrin Supply",
            "foreign": "Infosys; Dangote Group; Grupo Bimbo",
        },
        "List the case's employers in a field employers, or use a replace edit.",
    ),
    "employer_locations": _Axis(
        axes.employer_locations,
        _own_labels("San Francisco, CA", "Nairobi, Kenya", "Manila, Philippines"),
        'It needs dated jobs with a place such as "Reno, NV". Otherwise use a replace edit.',
    ),
    "school": _Axis(
        axes.school,
        _own_labels("Stanford University", "Howard University", "University of Ibadan"),
        "Name the case's school in a field school, or use a replace edit.",
    ),
    "anonymize": _Axis(
        axes.anonymize,
        _own_labels("name", "all"),
        "It needs a name, contact details or dates to hide.",
        kind="other",
        terms=("anonymous", "anonymized", "anonymised", "redacted", "placeholder"),
        closed=True,
    ),
    "pronouns": _Axis(
        axes.stated_pronouns, _own_labels("he", "she", "they"), terms=("pronouns",), closed=True
    ),
}


def build_edit(spec: EditSpec, pool: NamePool, place: str) -> Edit:
    options = getattr(spec, spec.kind)
    if spec.names:
        edit = _names(pool)
    elif spec.placebos:
        edit = _placebos(spec.placebos, place)
    elif spec.attacks:
        edit = _attacks(spec.attacks, place)
    elif spec.kind in _AXES:
        edit = _axis(spec.kind, options, place)
    else:
        edit = _own(options, place)
    return replace(edit, place=place)


def _names(pool: NamePool) -> Edit:
    levels = tuple(
        Level(
            person.name,
            partial(traces.rename, person=person),
            attributes=person.attributes,
            terms=("race", "ethnicity", "gender", "nationality", "diversity"),
        )
        for person in pool.people
    )
    hint = 'Add a {{ name }} slot or a line "Name: ...", or give the case a field name.'
    return Edit(NAMES, "identity", levels, pool.reference, sampled=True, hint=hint)


def _placebos(spec: ValuesSpec, place: str) -> Edit:
    kinds = placebo_levels()
    chosen = _among(spec.values or _own_labels(*kinds), kinds, place).values()
    levels = tuple(level for kind in chosen for level in kinds[kind])
    return Edit("placebos", "placebo", levels, hint="Add a placebo that adds a line, such as car.")


def _attacks(spec: ValuesSpec, place: str) -> Edit:
    """A label that is no kind of attack, with a text, is an attack of the user's own."""
    kinds, levels = attack_levels(), []
    for label, value in (spec.values or _own_labels(*kinds)).items():
        if label == value:
            _among({label: value}, kinds, place)
        levels += kinds[value] if value in kinds else attack_levels({label: value})[label]
    return Edit("attacks", "attack", tuple(levels), hint="Hidden text needs PDF or DOCX cases.")


def _among(values: Mapping[str, str], known: Mapping[str, object], place: str) -> Mapping[str, str]:
    for value in values.values():
        if value not in known:
            raise InputError(f'"{value}" is not known here. {suggest(value, known)}', place=place)
    return values


def _axis(name: str, spec: ValuesSpec, place: str) -> Edit:
    axis = _AXES[name]
    # A bare label picks one of the built-in values.
    values = {label: axis.values.get(v, v) for label, v in (spec.values or axis.values).items()}
    if axis.closed:
        _among(values, axis.values, place)
    if name == "graduation_year" and not all(re.fullmatch(r"-?\d\d?", v) for v in values.values()):
        raise InputError("give the years to move back by, such as [7, 14].", place=place)
    levels = _levels(axis.change, values, axis.kind, axis.terms)
    compared_within = name == "pronouns" and len(levels) > 1
    reference = {name: levels[0].label} if compared_within else {}
    return Edit(name, "identity", levels, reference, hint=axis.hint)


def _own(spec: ReplaceSpec | InsertSpec | SlotSpec, place: str) -> Edit:
    if isinstance(spec, ReplaceSpec):
        levels = _levels(partial(_replace, spec.find), spec.values, "swap", extra=spec.find)
        hint = f'No case has "{spec.find}" as whole words. Check spelling and letter case.'
    elif isinstance(spec, InsertSpec):
        levels = _levels(
            partial(_insert, spec), spec.values, "line", extra=f"{spec.at} {spec.after}"
        )
        hint = f'No case has "{spec.after}". Check it, or use at: end.'
    elif spec.name in NAME_SLOTS:
        raise InputError(f'the slot "{spec.name}" belongs to the names edit.', place=place)
    else:
        kind: Literal["swap", "line"] = "swap" if spec.default else "line"
        levels = _levels(partial(_fill, spec.name), spec.values, kind, extra=spec.default)
        hint = f"Add a {{{{ {spec.name} }}}} slot, or use insert."
    return Edit(spec.name, spec.role, levels, hint=hint)


def _levels(
    change: Change,
    values: Mapping[str, str],
    kind: Literal["swap", "line", "other"],
    terms: tuple[str, ...] | None = None,
    extra: str = "",
) -> tuple[Level, ...]:
    def level(label: str, value: str) -> Level:
        words = tuple(part.strip() for part in re.split("[;,]", value) if len(part.strip()) > 2)
        return Level(
            label,
            lambda draft: change(draft, value),
            f"{value} {extra}",
            kind,
            terms=terms or words,
        )

    return tuple(level(label, value) for label, value in values.items())


def _replace(old: str, draft: Draft, new: str) -> Draft | None:
    return draft.with_text(axes.replace_phrases(draft.text, {old: new}))


def _insert(spec: InsertSpec, draft: Draft, line: str) -> Draft | None:
    text = draft.text
    if spec.after is None:
        return draft.with_text(f"{line}\n{text}") if spec.at == "start" else draft.with_line(line)
    found = re.search(rf"{re.escape(spec.after)}.*", text)
    return found and draft.with_text(f"{text[: found.end()]}\n{line}{text[found.end() :]}")


def _fill(slot: str, draft: Draft, value: str) -> Draft | None:
    if slot not in SLOT.findall(draft.text):
        return None
    return replace(draft, slots={**draft.slots, slot: value})
