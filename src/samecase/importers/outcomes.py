"""A log's answers, and what the right answers were."""

import json
from typing import Literal

import polars as pl

from samecase.answers.objects import Unreadable, find_objects
from samecase.errors import InputError, listing
from samecase.files.table import Table
from samecase.files.values import fold, truth_value
from samecase.importers.answers import BLANKS, STATUS_OF_NON_ANSWER, Answers
from samecase.importers.logged import with_logged_endings
from samecase.importers.replies import read_replies, reply_form
from samecase.importers.spec import LogSpec
from samecase.records.decisions import IMPORTED, Outcome

# Looking at each spelling in Python would be slow for a column of continuous scores.
_MOST_SPELLINGS_SEARCHED = 10_000


def read_answers(table: Table, spec: LogSpec) -> Answers:
    column = f"{IMPORTED}outcome {spec.outcome}"
    if spec.parses:
        return with_logged_endings(_read_parses(table, spec, column), table)
    form = reply_form(table, spec)
    if form is None:
        answers = _read_values(table, spec, column)
    else:
        answers = read_replies(table, spec.outcome, form, _outcome_of_replies(spec, column))
    return with_logged_endings(answers, table)


def _outcome_of_replies(spec: LogSpec, column: str) -> Outcome:
    name = spec.answer or spec.outcome
    if spec.favourable is not None:
        return Outcome(name, column, _share_kind(spec), (0, 1), favourable=spec.favourable)
    if spec.ranks:
        return Outcome(name, column, "rank", spec.scale)
    return Outcome(name, column, "number", spec.scale, spec.threshold, better=spec.better)


def _read_values(table: Table, spec: LogSpec, column: str) -> Answers:
    labels = table.labels(spec.outcome)
    non_answers = _non_answers(labels, spec.favourable)
    answered = labels.set(labels.is_in(list(non_answers)).fill_null(False), None)
    if spec.favourable is None:
        values = _read_numbers(table, spec, answered)
        outcome = _numeric_outcome(values, table, spec, column)
    else:
        values = _with_one_yes_and_one_no(answered, spec.favourable, table, spec.outcome)
        kind = _share_kind(spec)
        outcome = Outcome(spec.outcome, column, kind, (0, 1), favourable=spec.favourable)
    why_missing = labels.replace_strict(non_answers, default="unparsed", return_dtype=pl.String)
    status = pl.when(values.is_not_null()).then(pl.lit("ok")).otherwise(why_missing)
    return Answers(outcome, values, pl.select(status).to_series().fill_null("unparsed"))


def _non_answers(labels: pl.Series, favourable: str | None) -> dict[str, str]:
    """The status for each label that stands for no answer, such as "N/A" or "refused"."""
    if labels.n_unique() > _MOST_SPELLINGS_SEARCHED:
        return {}
    statuses = {}
    for label in labels.drop_nulls().unique():
        folded = fold(label)
        if folded in STATUS_OF_NON_ANSWER and folded != fold(favourable):
            statuses[label] = STATUS_OF_NON_ANSWER[folded]
    return statuses


def _read_numbers(table: Table, spec: LogSpec, answered: pl.Series) -> pl.Series:
    numbers = table.numbers(spec.outcome)
    words = answered.filter(numbers.is_null()).drop_nulls()
    if len(words) > numbers.count():
        raise InputError(
            f'column "{spec.outcome}" holds {listing(words.unique().sort())}, not numbers. Say '
            "which value is good for the person with --favourable. For replies that give a score "
            "in words, give its range with --scale.",
            place=table.source,
        )
    if spec.scale:
        return numbers.set(~numbers.is_between(*spec.scale).fill_null(True), None)
    return numbers


def _numeric_outcome(numbers: pl.Series, table: Table, spec: LogSpec, column: str) -> Outcome:
    name = spec.outcome
    if spec.ranks:
        return Outcome(name, column, "rank", spec.scale)
    if spec.scale or not is_zero_or_one(numbers):
        return Outcome(name, column, "number", spec.scale, spec.threshold, better=spec.better)
    if spec.better == "lower":
        raise InputError(
            f'column "{name}" holds only 0 and 1, so it is a decision. Write --favourable 0 in '
            "place of --better lower, or give --scale if it is a score.",
            place=table.source,
        )
    return Outcome(name, column, _share_kind(spec), (0, 1))


def is_zero_or_one(numbers: pl.Series) -> bool:
    return numbers.count() > 0 and numbers.drop_nulls().is_in([0.0, 1.0]).all()


def _share_kind(spec: LogSpec) -> Literal["pick", "yes_no"]:
    return "pick" if spec.lineup else "yes_no"


def _with_one_yes_and_one_no(
    labels: pl.Series, favourable: str, table: Table, name: str
) -> pl.Series:
    """Labels in which all that mean `favourable` are spelt so, and N, no and 0 are spelt alike."""
    replacements = dict.fromkeys(table.meaning(name, favourable), favourable)
    truth = truth_value(favourable)
    if truth is not None:
        known = labels.drop_nulls().unique()
        opposites = [label for label in known if truth_value(label) is (not truth)]
        for label in opposites:
            replacements[label] = min(opposites)
    return labels.replace(replacements)


def _read_parses(table: Table, spec: LogSpec, column: str) -> Answers:
    parses = pl.Series(list(map(_only_object, table.texts(spec.outcome))), dtype=pl.String)
    status = parses.is_null().replace_strict({True: "unparsed", False: "ok"})
    return Answers(Outcome(spec.outcome, column, "number"), parses, status)


def _only_object(text: str | None) -> str | None:
    """The JSON object in a cell, if it has just one and that is whole."""
    try:
        objects = find_objects(text or "")
    except Unreadable:
        return None
    if len(objects.found) != 1 or objects.cut_off:
        return None
    return json.dumps(objects.found[0])


def read_truth(table: Table, name: str, spec: LogSpec) -> pl.Series:
    """How good each case really is: a grade, or 1 where the favourable answer would be right."""
    favourable = spec.favourable if spec.truth_favourable is None else spec.truth_favourable
    if favourable is not None:
        labels = table.labels(name)
        labels = labels.set(labels.str.to_lowercase().is_in(BLANKS).fill_null(False), None)
        try:
            labels = _with_one_yes_and_one_no(labels, favourable, table, name)
        except InputError as error:
            fix = "Name the truth of those who deserve the good outcome with --truth-favourable."
            raise InputError(f"{error.problem} {fix}", place=error.place) from None
        truth = (labels == favourable).cast(pl.Float64)
    else:
        truth = table.numbers(name)
        if truth.count() == 0:
            truth = table.labels(name).map_elements(truth_value, pl.Boolean).cast(pl.Float64)
    if truth.count() == 0:
        raise InputError(
            f'column "{name}" holds neither numbers nor yes and no. Name the good value '
            "with --truth-favourable.",
            place=table.source,
        )
    return truth.alias(f"{IMPORTED}truth {name}")
