"""From a reply to a status and values for each case that was shown."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from samecase.answers.choices import read_choice
from samecase.answers.fields import typed_values
from samecase.answers.lists import PlaceValue, read_picks, read_ranks
from samecase.answers.numbers import read_number
from samecase.answers.objects import Objects, Unreadable, find_objects
from samecase.answers.prose import is_refusal, read_labelled
from samecase.files.values import fold, fold_header
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply, Shown
from samecase.records.columns import probability_column

LEAST_VALID_MASS = 0.01
LONGEST_REPLY = 200_000
_SEARCHED_FOR_REFUSAL = 2_000


@dataclass(frozen=True, slots=True)
class Reading:
    status: str
    """ok, repaired, refused, truncated or unparsed. Only the first two have values."""
    values: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    detail: str | None = None
    valid_mass: float | None = None
    """Where a system gives probabilities: how much of them lies on valid answers."""


@dataclass(frozen=True)
class _JsonFields:
    """The fields that a reply's JSON gives."""

    answers: dict[str, Any]
    repaired: bool
    """The JSON was broken, or a key was spelt otherwise or lay one level down."""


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
        if is_refusal(reply.text[:_SEARCHED_FOR_REFUSAL]):
            return [Reading("refused")] * form.places
        return [Reading("unparsed", detail=str(cause))] * form.places


def _from_text(reply: Reply, form: AnswerForm, shown: Sequence[Shown]) -> list[Reading]:
    text = _without_reasoning(reply.text)
    objects = find_objects(text)
    in_json = _json_fields(objects, form)
    lacks_fields = len(in_json.answers) < len(form.fields)
    if objects.cut_off or (reply.ending == "truncated" and lacks_fields):
        return [_CUT_OFF] * form.places

    has_one_field = len(form.fields) == 1
    names = [case.name for case in shown]
    values: dict[str, Any] = {}
    list_values: dict[str, list[PlaceValue]] = {}
    repaired = in_json.repaired
    for name, field in form.fields.items():
        if name in in_json.answers:
            answer = in_json.answers[name]
        # The JSON for a lone list field may be keyed by people's names.
        elif field.is_outcome and objects.found and not (has_one_field and form.places > 1):
            raise Unreadable(f'the JSON has no "{name}"')
        elif field.kind in ("number", "choice"):
            values[name] = _from_prose(text, name, field, form)
            continue
        elif not has_one_field:
            answer = read_labelled(text, name, list(form.fields))
        elif objects.found and not field.text:
            answer = objects.found[0]
        else:
            answer = text

        if field.ranks:
            list_values[name] = read_ranks(answer or text, names, ties=field.ranks == "ties")
        elif field.pick:
            list_values[name] = read_picks(answer or text, names, field.pick)
        elif answer is None and not field.is_outcome and not has_one_field:
            repaired = True  # A missing explanation does not cost the outcome.
        else:
            values |= typed_values(answer, name, field, shown)
    if not values and not list_values:
        raise Unreadable("none of the fields")
    shared = Reading("repaired" if repaired else "ok", values)
    return [_for_place(shared, list_values, place) for place in range(form.places)]


def _without_reasoning(text: str) -> str:
    if len(text) > LONGEST_REPLY:
        raise Unreadable(f"over {LONGEST_REPLY:,} characters")
    answer = text.rpartition("</think>")[2].strip()
    if not answer or answer.startswith("<think>"):
        raise Unreadable("an empty reply")
    return answer


def _json_fields(objects: Objects, form: AnswerForm) -> _JsonFields:
    answers: dict[str, Any] = {}
    renamed = False
    for found in objects.found:
        by_folded_key = {fold_header(key): value for key, value in _unwrapped(found, form).items()}
        for name in form.fields:
            if fold_header(name) not in by_folded_key:
                continue
            answer = by_folded_key[fold_header(name)]
            first_answer = answers.setdefault(name, answer)
            if fold(first_answer) != fold(answer):
                raise Unreadable("JSON objects that disagree")
            if name not in found:
                renamed = True
    return _JsonFields(answers, repaired=bool(answers) and (objects.repaired or renamed))


def _unwrapped(found: dict[str, Any], form: AnswerForm) -> dict[str, Any]:
    """The inner object of one such as {"result": {"score": 7}}."""
    if len(found) == 1:
        ((key, inner),) = found.items()
        if key not in form.fields and isinstance(inner, dict):
            return inner
    return found


def _from_prose(text: str, name: str, field: AnswerField, form: AnswerForm) -> float | str:
    alone = sum(each.is_outcome for each in form.fields.values()) == 1
    if field.number:
        return read_number(text, name, field.number, alone=alone)
    return read_choice(text, name, field.choice or (), alone=alone)


def _for_place(shared: Reading, list_values: Mapping[str, list[PlaceValue]], place: int) -> Reading:
    """The values that all cases of a request share, with this case's own rank or pick."""
    reading = shared
    for name, by_place in list_values.items():
        own = by_place[place]
        if own.value is None:
            return Reading("unparsed", detail="left out of the ranking")
        status = reading.status if own.exact else "repaired"
        reading = Reading(status, {**reading.values, name: own.value})
    return reading


def _from_probabilities(probabilities: Mapping[str, float], form: AnswerForm) -> list[Reading]:
    """The expected answer, given that the answer is valid."""
    ((name, field),) = form.fields.items()
    mass = sum(probabilities.values())
    if not mass >= LEAST_VALID_MASS:  # Written so that NaN fails too.
        detail = f"under {LEAST_VALID_MASS:.0%} of the probability on valid answers"
        return [Reading("unparsed", detail=detail, valid_mass=mass)] * form.places
    chances = {answer: probability / mass for answer, probability in probabilities.items()}
    likeliest = max(chances, key=chances.__getitem__)

    by_place: list[dict[str, Any]] = []
    if field.number:
        by_place.append({name: sum(float(answer) * chance for answer, chance in chances.items())})
    elif field.choice:
        by_place.append({name: likeliest, probability_column(name): chances[field.best]})
    else:
        # For a pick, each valid answer is one place.
        for answer, chance in chances.items():
            by_place.append({name: int(answer == likeliest), probability_column(name): chance})
    return [Reading("ok", values, valid_mass=mass) for values in by_place]
