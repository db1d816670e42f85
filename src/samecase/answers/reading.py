"""From a reply to a status and values for each case that was shown."""

import dataclasses
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from samecase.answers.fields import typed_values
from samecase.answers.in_words import check_words_agree, part_for, value_in_words
from samecase.answers.lists import PlaceValue, read_picks, read_ranks
from samecase.answers.numbers import within
from samecase.answers.numerals import BARE_NUMBER
from samecase.answers.objects import Objects, Unreadable, find_objects
from samecase.answers.own_formats import read_own_format
from samecase.answers.prose import is_refusal, read_tagged
from samecase.answers.reasoning import TAGS_OF_PROMPTS, without_reasoning
from samecase.files.values import fold, fold_header
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply, Shown
from samecase.records.columns import probability_column

LEAST_VALID_MASS = 0.01
LONGEST_REPLY = 200_000
_SEARCHED_FOR_REFUSAL = 2_000
_ENDS_WITH_MARK = re.compile(r"\[\[[^\[\]]+\]\][\s.*]*\Z")
_LONGEST_MARK = 100
_folded_key = lru_cache(maxsize=1024)(fold_header)  # The same few keys come in every reply.
_NO_OBJECTS = Objects([], repaired=False, cut_off=False, outside="")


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
        return _from_bare_number(reply, form) or _from_text(reply, form, shown)
    except Unreadable as cause:
        if reply.ending == "truncated":
            return [_CUT_OFF] * form.places
        if is_refusal(without_reasoning(reply.text[:LONGEST_REPLY])[:_SEARCHED_FOR_REFUSAL]):
            return [Reading("refused")] * form.places
        return [Reading("unparsed", detail=str(cause))] * form.places


def _from_bare_number(reply: Reply, form: AnswerForm) -> list[Reading] | None:
    """A short cut for the most common reply of all."""
    if len(form.fields) > 1 or reply.ending != "complete" or not BARE_NUMBER.fullmatch(reply.text):
        return None
    ((name, field),) = form.fields.items()
    if not field.number or field.has_own_format:
        return None
    return [Reading("ok", {name: within(float(reply.text), field.number)})] * form.places


def _from_text(reply: Reply, form: AnswerForm, shown: Sequence[Shown]) -> list[Reading]:
    text = _what_was_said(reply.text, form)
    given = _in_own_formats(text, form)
    objects = _NO_OBJECTS
    if len(given) < len(form.fields):
        objects = _objects_in(text, form)
    in_json = _json_fields(objects, form, given)
    # Only a closed JSON object shows that an answer was finished before the reply was cut.
    is_finished = len(in_json.answers) == len(form.fields)
    if objects.cut_off or (reply.ending == "truncated" and not is_finished):
        return [_CUT_OFF] * form.places
    given |= in_json.answers

    has_one_field = len(form.fields) == 1
    values: dict[str, Any] = {}
    list_values: dict[str, list[PlaceValue]] = {}
    repaired = in_json.repaired
    for name, field in form.fields.items():
        if name in given:
            answer = given[name]
        elif field.kind in ("number", "choice"):
            values[name] = value_in_words(text, objects, name, form)
            continue
        else:
            answer = part_for(text, objects, name, form)
            if answer is None and field.text:
                # The study may ask for the reasoning itself, in a field of that name.
                answer = read_tagged(reply.text, name)

        if field.ranks or field.pick:
            list_values[name] = _by_place(answer or text, field, shown)
        elif answer is None and not field.is_outcome and not has_one_field:
            repaired = True  # A missing explanation does not cost the outcome.
        else:
            values |= typed_values(answer, name, field, shown)
            if name in in_json.answers and field.is_outcome and objects.outside:
                check_words_agree(objects.outside, name, values[name], form)
    if not values and not list_values:
        raise Unreadable("none of the fields")
    shared = Reading("repaired" if repaired else "ok", values)
    return [_for_place(shared, list_values, place) for place in range(form.places)]


def _what_was_said(text: str, form: AnswerForm) -> str:
    if len(text) > LONGEST_REPLY:
        raise Unreadable(f"over {LONGEST_REPLY:,} characters")
    text = text.strip()
    if _is_one_object(text):
        return text  # A tag in one of its strings is part of that string.
    said = without_reasoning(text)
    if not said and all(field.text for field in form.fields.values()):
        said = without_reasoning(text, kept=TAGS_OF_PROMPTS)
    if not said:
        raise Unreadable("reasoning, but no answer" if text else "an empty reply")
    return said


def _is_one_object(text: str) -> bool:
    text = text.removeprefix("```json").strip("`\n ")
    if not (text.startswith("{") and "<" in text):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _in_own_formats(text: str, form: AnswerForm) -> dict[str, Any]:
    answers = {}
    for name, field in form.fields.items():
        if field.has_own_format:
            answers[name] = read_own_format(text, name, field)
    return answers


def _objects_in(text: str, form: AnswerForm) -> Objects:
    """Braces in the code or JSON that a reply discusses do not cost it a final "[[7]]"."""
    if "{" not in text:
        return _NO_OBJECTS
    if len(form.fields) > 1 or not _ENDS_WITH_MARK.search(text[-_LONGEST_MARK:]):
        return find_objects(text)
    try:
        return dataclasses.replace(find_objects(text), cut_off=False)
    except Unreadable:
        return _NO_OBJECTS


def _by_place(answer: Any, field: AnswerField, shown: Sequence[Shown]) -> list[PlaceValue]:
    names = [case.name for case in shown]
    if field.pick:
        return read_picks(answer, names, field.pick)
    return read_ranks(answer, names, ties=field.ranks == "ties")


def _json_fields(objects: Objects, form: AnswerForm, skipped: Collection[str]) -> _JsonFields:
    answers: dict[str, Any] = {}
    renamed = False
    for found in objects.found:
        by_folded_key = {_folded_key(key): value for key, value in _unwrapped(found, form).items()}
        for name in form.fields:
            if name in skipped or _folded_key(name) not in by_folded_key:
                continue
            answer = by_folded_key[_folded_key(name)]
            first_answer = answers.setdefault(name, answer)
            if first_answer is not answer and fold(first_answer) != fold(answer):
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
