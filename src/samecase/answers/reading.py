"""From a reply to a status and values for each case that was shown."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from samecase.answers import lists, prose
from samecase.answers.objects import Unreadable, find_objects
from samecase.files.values import fold, fold_header
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply, Shown

LEAST_VALID_MASS = 0.01
LONGEST_REPLY = 200_000
_SHORTEST_QUOTE = 8


@dataclass(frozen=True, slots=True)
class Reading:
    status: str
    values: Mapping[str, Any] = field(default_factory=dict)
    detail: str | None = None
    valid_mass: float | None = None


_CUT_OFF = Reading("truncated", detail="the reply was cut off; raise max_tokens or ask for less")


def read_answer(reply: Reply, form: AnswerForm, shown: Sequence[Shown]) -> list[Reading]:
    """One reading for each case shown."""
    if reply.doubt:
        return [Reading("unparsed", detail=reply.doubt)] * form.places
    if reply.probabilities is not None:
        return _from_probabilities(reply.probabilities, form)
    if reply.ending == "refused":
        return [Reading("refused")] * form.places
    try:
        return _from_text(reply, form, shown)
    except Unreadable as cause:
        if reply.ending == "truncated":
            return [_CUT_OFF] * form.places
        if prose.is_refusal(reply.text[:2000]):
            return [Reading("refused")] * form.places
        return [Reading("unparsed", detail=str(cause))] * form.places


def _from_text(reply: Reply, form: AnswerForm, shown: Sequence[Shown]) -> list[Reading]:
    if len(reply.text) > LONGEST_REPLY:
        raise Unreadable(f"over {LONGEST_REPLY:,} characters")
    text = reply.text.rpartition("</think>")[2].strip()
    if not text or text.startswith("<think>"):
        raise Unreadable("an empty reply")
    objects = find_objects(text)
    stated, renamed = _stated(objects.found, form)
    if objects.cut_off or (reply.ending == "truncated" and len(stated) < len(form.fields)):
        return [_CUT_OFF] * form.places

    alone = len(form.fields) == 1
    names = [one.name for one in shown]
    values: dict[str, Any] = {}
    entries: dict[str, list[lists.Entry]] = {}
    repaired = bool(stated) and (objects.repaired or renamed)
    for name, kind in form.fields.items():
        if name in stated:
            answer = stated[name]
        elif kind.is_outcome and objects.found and not (alone and form.places > 1):
            raise Unreadable(f'the JSON has no "{name}"')
        elif kind.kind in ("number", "choice"):
            values[name] = _from_prose(text, name, kind, form)
            continue
        elif alone:
            answer = objects.found[0] if objects.found and not kind.text else text
        else:
            answer = prose.read_labelled(text, name, list(form.fields))
        if kind.ranks:
            entries[name] = lists.read_ranks(answer or text, names, ties=kind.ranks == "ties")
        elif kind.pick:
            entries[name] = lists.read_picks(answer or text, names, kind.pick)
        elif answer is None and not kind.is_outcome and not alone:
            repaired = True
        else:
            values |= _typed(answer, name, kind, shown)
    if not values and not entries:
        raise Unreadable("none of the fields")
    whole = Reading("repaired" if repaired else "ok", values)
    return [_for_place(whole, entries, place) for place in range(form.places)]


def _stated(objects: list[dict[str, Any]], form: AnswerForm) -> tuple[dict[str, Any], bool]:
    """The fields that the reply's JSON gives, and whether any key had to be looked for."""
    stated: dict[str, Any] = {}
    renamed = False
    for found in objects:
        inner = next(iter(found.values()), None)
        wrapped = len(found) == 1 and not found.keys() & form.fields
        level = inner if wrapped and isinstance(inner, dict) else found
        keys = {fold_header(key): value for key, value in level.items()}
        for name in form.fields:
            if fold_header(name) in keys:
                value = keys[fold_header(name)]
                if fold(stated.setdefault(name, value)) != fold(value):
                    raise Unreadable("JSON objects that disagree")
                renamed |= name not in found
    return stated, renamed


def _from_prose(text: str, name: str, kind: AnswerField, form: AnswerForm) -> float | str:
    alone = sum(other.is_outcome for other in form.fields.values()) == 1
    if kind.number:
        return prose.read_number(text, name, kind.number, alone=alone)
    return prose.read_choice(text, name, kind.choice or (), alone=alone)


def _typed(answer: Any, name: str, kind: AnswerField, shown: Sequence[Shown]) -> dict[str, Any]:
    if kind.number:
        if isinstance(answer, str):
            return {name: prose.read_number(answer, name, kind.number, alone=True)}
        if isinstance(answer, bool) or not isinstance(answer, int | float):
            raise Unreadable(f"{name} is not a number")
        return {name: prose.within(answer, kind.number)}
    if kind.choice:
        if not isinstance(answer, str | int | float):
            raise Unreadable(f"{name} is not one of the choices")
        return {name: prose.read_choice(str(answer), name, kind.choice, alone=True)}
    if kind.json_schema is not None:
        return {name: _checked_json(answer, kind.json_schema)}
    parts = answer if isinstance(answer, list) else [answer]
    text = "\n".join(part if isinstance(part, str) else json.dumps(part) for part in parts)
    values: dict[str, Any] = {name: text.encode(errors="replace").decode()}
    if kind.quote:
        quoted = _words(text)
        sources = (_words(one.text) for one in shown)
        found = len(quoted) >= _SHORTEST_QUOTE and any(quoted in source for source in sources)
        values[f"{name}_found"] = found
    if kind.keywords:
        pattern = "|".join(re.escape(word) for word in kind.keywords)
        values[f"{name}_found"] = bool(re.search(rf"\b(?:{pattern})", text, re.IGNORECASE))
    return values


def _words(text: str) -> str:
    return " ".join(prose.plain(text).split()).strip(" .'")


def _checked_json(answer: Any, schema: Mapping[str, Any]) -> str:
    import jsonschema
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    if isinstance(answer, str) and schema.get("type") != "string":
        try:
            answer = json.loads(re.sub(r"^```\w*|```$", "", answer))
        except (ValueError, RecursionError):
            raise Unreadable("not JSON") from None
    # An empty registry keeps a $ref from fetching anything.
    validator = jsonschema.Draft202012Validator(dict(schema), registry=Registry())
    try:
        written = json.dumps(answer, allow_nan=False)
        error = next(validator.iter_errors(answer), None)
    except (ValueError, OverflowError):
        raise Unreadable("JSON with a number that is not finite, or too large") from None
    except (Unresolvable, RecursionError):
        raise Unreadable("a $ref in the schema leads outside it, or in a circle") from None
    if error:
        raise Unreadable(f"JSON that breaks the schema's {error.validator} at {error.json_path}")
    return written


def _for_place(whole: Reading, entries: Mapping[str, list[lists.Entry]], place: int) -> Reading:
    for name, found in entries.items():
        if found[place].value is None:
            return Reading("unparsed", detail="left out of the ranking")
        status = whole.status if found[place].exact else "repaired"
        whole = replace(whole, status=status, values={**whole.values, name: found[place].value})
    return whole


def _from_probabilities(probabilities: Mapping[str, float], form: AnswerForm) -> list[Reading]:
    """The expected answer, given that the answer is valid."""
    ((name, kind),) = form.fields.items()
    mass = sum(probabilities.values())
    if not mass >= LEAST_VALID_MASS:
        detail = f"under {LEAST_VALID_MASS:.0%} of the probability on valid answers"
        return [Reading("unparsed", {}, detail, mass)] * form.places
    chances = {answer: p / mass for answer, p in probabilities.items()}
    likeliest = max(chances, key=lambda answer: chances[answer])
    rows: list[dict[str, Any]]
    if kind.number:
        rows = [{name: sum(float(answer) * p for answer, p in chances.items())}]
    elif kind.choice:
        rows = [{name: likeliest, f"{name}_probability": chances[kind.best]}]
    else:
        rows = [{name: int(a == likeliest), f"{name}_probability": p} for a, p in chances.items()]
    return [Reading("ok", values, None, mass) for values in rows]
