"""The fields that a reply gives in words, instead of in JSON or beside it."""

from typing import Any

from samecase.answers.candidates import Rank
from samecase.answers.choices import read_choice
from samecase.answers.numbers import read_number
from samecase.answers.objects import Objects, Unreadable
from samecase.answers.prose import read_labelled, read_marked, read_tagged
from samecase.records.answers import AnswerForm


def part_for(text: str, objects: Objects, name: str, form: AnswerForm) -> Any:
    """The part of a reply for a field that is neither a number nor a choice, if it has one."""
    field = form.fields[name]
    tagged = read_tagged(text, name)
    if len(form.fields) > 1:
        if field.is_outcome and objects.found:
            raise Unreadable(f'the JSON has no "{name}"')
        return tagged or read_labelled(text, name, list(form.fields))
    if field.text:
        return text
    # The JSON for a lone list field may be keyed by people's names.
    if objects.found:
        return objects.found[0]
    marked = read_marked(text) if field.is_outcome else None
    return tagged or read_tagged(text, "answer") or marked or text


def value_in_words(text: str, objects: Objects, name: str, form: AnswerForm) -> float | str:
    """What stands inside JSON that lacks the field is not about that field."""
    if not objects.found:
        return _from_words(text, name, form, Rank.ASPECT)
    try:
        return _from_words(objects.outside, name, form, Rank.ASPECT)
    except Unreadable:
        raise Unreadable(f'the JSON has no "{name}"') from None


def check_words_agree(words: str, name: str, value: float | str, form: AnswerForm) -> None:
    """The JSON may be quoted from the case, or be a draft that the words then correct."""
    if not words.strip().removeprefix("```json").strip("` \n"):
        return
    try:
        stated = _from_words(words, name, form, Rank.STATED)
    except Unreadable:
        return
    if stated != value:
        raise Unreadable("JSON and words that disagree")


def _from_words(text: str, name: str, form: AnswerForm, least: Rank) -> float | str:
    field = form.fields[name]
    alone = sum(each.is_outcome for each in form.fields.values()) == 1
    if field.number:
        return read_number(text, name, field.number, alone=alone, least=least)
    return read_choice(text, name, field.choice or (), alone=alone, least=least)
