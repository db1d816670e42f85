"""An outcome that is a model's raw reply, read as a study's replies are."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

import polars as pl

from samecase.answers import Reading, read_answer
from samecase.answers.objects import Unreadable, find_objects
from samecase.errors import InputError, listing
from samecase.files.numbers import as_numbers
from samecase.files.table import Table
from samecase.files.validation import from_options
from samecase.files.values import as_text, fold, fold_header, truth_value
from samecase.importers.answers import STATUS_OF_NON_ANSWER, Answers
from samecase.importers.logged import OUTPUT, Ending, endings_of, is_from_tool
from samecase.importers.spec import LogSpec
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply
from samecase.records.decisions import Outcome

_SAMPLE_SIZE = 500
_REPLIES_AT_A_TIME = 20_000
_MOST_WORDS_IN_A_LABEL = 3
_LONGEST_NON_ANSWER = 20
_PAIRS = (("yes", "no"), ("true", "false"))
_YES_AND_MORE = re.compile(r"\W*yes\b\W+\w", re.IGNORECASE)


def sample_of(cells: pl.Series) -> list[str]:
    """Cells from all over a column, without blanks and words such as "error"."""
    cells = cells.drop_nulls()
    texts = as_text(cells.gather_every(len(cells) // _SAMPLE_SIZE + 1)).drop_nulls()
    return [text for text in texts if not _status_of_non_answer(text)]


def _status_of_non_answer(text: str) -> str | None:
    return STATUS_OF_NON_ANSWER.get(fold(text)) if len(text) <= _LONGEST_NON_ANSWER else None


def count_numbers(sample: Sequence[str]) -> int:
    """How many of the cells are numbers by themselves, with either decimal mark."""
    cells = pl.Series(sample, dtype=pl.String)
    with_point = as_numbers(cells, "point", str, point_is_likely=True)
    with_comma = as_numbers(cells, "comma", str, point_is_likely=True)
    return max(with_point.count(), with_comma.count())


def reply_form(table: Table, spec: LogSpec) -> AnswerForm | None:
    """The answer to look for, if the outcome's cells are replies and not values already."""
    sample = sample_of(table.column(spec.outcome))
    is_stated = bool(spec.answer or spec.choice)
    is_output = is_from_tool(table) and fold_header(spec.outcome) == OUTPUT
    if spec.favourable is None:
        are_words = 2 * count_numbers(sample) < len(sample)
        if spec.scale and (is_stated or is_output or are_words):
            return number_form(sample, spec.scale, spec.answer)
        if is_stated or (is_output and are_words):
            raise InputError(
                f'column "{spec.outcome}" holds replies. Give --scale LOW HIGH for their number, '
                "or --favourable for their choice.",
                place=table.source,
            )
        return None

    choices = _choices(spec.favourable, spec.choice)
    if choices and (is_stated or is_output or _are_more_than_yes_and_no(sample)):
        return choice_form(sample, choices, spec.answer)
    has_sentences = any(len(text.split()) > _MOST_WORDS_IN_A_LABEL for text in sample)
    if is_stated or (is_output and has_sentences):
        raise InputError(
            f'column "{spec.outcome}" holds replies in words. Name each other answer that they can '
            "give with --choice.",
            place=table.source,
        )
    return None


def _choices(favourable: str, given: Sequence[str]) -> list[str]:
    """With the favourable one first, spelt as the user did. Empty if the others are unknown."""
    others = list(given)
    for pair in _PAIRS:
        if not given and fold(favourable) in pair:
            others = list(pair)
    others = [choice for choice in others if fold(choice) != fold(favourable)]
    return [favourable, *others] if others else []


def _are_more_than_yes_and_no(sample: Sequence[str]) -> bool:
    """As a label, "Yes, she fits" would count as one of those that are not yes."""
    if any(map(_YES_AND_MORE.match, sample)):
        return True
    return bool(sample) and all(truth_value(text) is None and " " in text for text in sample)


def number_form(sample: Sequence[str], scale: tuple[float, float], name: str | None) -> AnswerForm:
    def is_number(value: Any) -> bool:
        return type(value) in (int, float) and scale[0] <= value <= scale[1]

    name = name or _key_in_json(sample, is_number, "score")
    return AnswerForm({name: from_options(AnswerField, {"number": scale})})


def choice_form(sample: Sequence[str], choices: Sequence[str], name: str | None) -> AnswerForm:
    def is_choice(value: Any) -> bool:
        is_yes_or_no = isinstance(value, bool) and truth_value(choices[0]) is not None
        return is_yes_or_no or (isinstance(value, str) and fold(value) in map(fold, choices))

    name = name or _key_in_json(sample, is_choice, "answer")
    return AnswerForm({name: from_options(AnswerField, {"choice": choices})})


def _key_in_json(sample: Sequence[str], fits: Callable[[Any], bool], usual: str) -> str:
    """The key of the answer, if most replies are JSON with just one key that could be it."""
    keys: Counter[str] = Counter()
    for text in sample:
        with suppress(Unreadable):
            for found in find_objects(text).found[:1] if "{" in text else ():
                keys.update(key for key, value in found.items() if fits(value))
    common = [key for key, count in keys.items() if 2 * count > len(sample)]
    return common[0] if len(common) == 1 else usual


def read_reply(text: str | None, form: AnswerForm, *, is_truncated: bool = False) -> Reading:
    text = (text or "").strip()
    status = _status_of_non_answer(text)
    (field,) = form.fields.values()
    if status and fold(text) not in map(fold, field.choice or ()):
        return Reading(status, detail=text)
    return read_answer(Reply(text, "truncated" if is_truncated else "complete"), form, ())[0]


def read_replies(table: Table, name: str, form: AnswerForm, outcome: Outcome) -> Answers:
    ((field_name, field),) = form.fields.items()

    @lru_cache(maxsize=4096)
    def read(text: str | None, ending: str) -> tuple[Any, str, str | None]:
        reading = read_reply(text, form, is_truncated=ending == Ending.TRUNCATED)
        return reading.values.get(field_name), reading.status, reading.detail

    replies = table.column(name)
    if replies.dtype != pl.String:
        replies = as_text(replies)
    schema = {"value": pl.Float64 if field.number else pl.String}
    schema |= {"status": pl.String, "detail": pl.String}
    cells = pl.DataFrame({"reply": replies, "ending": endings_of(table)})
    frames = []
    for part in cells.iter_slices(_REPLIES_AT_A_TIME):
        rows = [read(*row) for row in part.iter_rows()]
        frames.append(pl.DataFrame(rows, schema=schema, orient="row"))
    readings = pl.concat(frames)
    _refuse_if_none_is_read(readings.with_columns(cells), name, table)
    return Answers(outcome, readings["value"], readings["status"], readings["detail"], replies)


def _refuse_if_none_is_read(readings: pl.DataFrame, name: str, table: Table) -> None:
    """Then the options are wrong. A log of nothing but errors and refusals is a result."""
    if readings["value"].count():
        return
    unread = readings.filter(status="unparsed", ending=Ending.COMPLETE.value).drop_nulls("reply")
    if len(unread):
        raise InputError(
            f'no reply in "{name}" can be read. One is {listing(unread["reply"][:1], width=200)}: '
            f"{unread['detail'][0]}. Check --scale, or --favourable and --choice, and say what "
            "the replies call their answer with --answer.",
            place=table.source,
        )
