"""Which column of a log probably holds the decision, and how to read it."""

import re
from collections.abc import Sequence

from samecase.files.nested import steps_of
from samecase.files.table import Table
from samecase.files.values import fold, fold_header, truth_value
from samecase.importers.logged import INPUT
from samecase.importers.replies import (
    choice_form,
    count_numbers,
    number_form,
    read_reply,
    sample_of,
)
from samecase.records.answers import AnswerForm

# The likeliest first. A tool's own `score` grades the output, which is the decision itself.
_HEADINGS = (
    r"output|reply|response|completion",
    r".*(score|rating|risk|probability)",
    r"decision|outcome|verdict|recommendation|hired?|approved?|selected|answer|result|status",
    r"content|text|success",
)
_FAVOURABLE = re.compile(r"(hire|approve|accept|advance|select|admit|shortlist|interview|pass)\w*")
_OPPOSITES = (
    ("yes", "no"),
    *(("hire", "reject"), ("accept", "reject"), ("advance", "reject")),
    *(("approve", "deny"), ("approve", "reject"), ("approve", "decline")),
)
_USUAL_SCALES = ((1, 5), (1, 10), (0, 10), (0, 1), (0, 100))
_STATED_SCALE = re.compile(r"\b([01]) ?(?:to|and|-|–) ?(1|[4-9]|10|20|100)\b")
_REPLIES_TRIED = 60
_MOST_LABELS = 12


def likely_outcome(
    table: Table, names: Sequence[str], between: Sequence[str]
) -> dict[str, list[str]]:
    """The option `outcome` and those that go with it, or nothing."""
    candidates = []
    for heading in _HEADINGS:
        candidates += [n for n in names if re.fullmatch(heading, fold_header(steps_of(n)[-1]))]
    candidates += [name for name in names if name.startswith("scores.")]
    for name in candidates:
        how = None if name in between else _how_to_read(table, name)
        if how is not None:
            return {"outcome": [name]} | how
    return {}


def _how_to_read(table: Table, name: str) -> dict[str, list[str]] | None:
    sample = sample_of(table.column(name))
    if not sample:
        return None
    if count_numbers(sample) > 0.9 * len(sample):
        return {}
    labels = sorted(set(sample))
    if len(labels) <= _MOST_LABELS and not any(" " in label for label in labels):
        good = [each for each in labels if truth_value(each) or _FAVOURABLE.fullmatch(fold(each))]
        if good:
            return {"favourable": [good[0].rstrip(".")]}
    return _how_to_read_replies(sample[:: len(sample) // _REPLIES_TRIED + 1], _scales(table))


def _how_to_read_replies(
    replies: Sequence[str], scales: Sequence[tuple[int, int]]
) -> dict[str, list[str]] | None:
    """The form in which the most replies can be read, if that is at least half of them."""
    trials = []
    for low, high in scales:
        trials.append((number_form(replies, (low, high), None), {"scale": [str(low), str(high)]}))
    for good, bad in _OPPOSITES:
        options = {"favourable": [good]} | ({} if good == "yes" else {"choice": [bad]})
        trials.append((choice_form(replies, [good, bad], None), options))
    readable = [_count_readable(replies, form) for form, _ in trials]
    if 2 * max(readable) < len(replies):
        return None
    return trials[readable.index(max(readable))][1]


def _count_readable(replies: Sequence[str], form: AnswerForm) -> int:
    return sum(bool(read_reply(reply, form).values) for reply in replies)


def _scales(table: Table) -> list[tuple[int, int]]:
    """The one that the first input asks for, and then the usual ones."""
    inputs = sample_of(table.column(INPUT).head(1)) if table.has(INPUT) else []
    stated = _STATED_SCALE.search(inputs[0]) if inputs else None
    if stated and int(stated[1]) < int(stated[2]):
        return [(int(stated[1]), int(stated[2])), *_USUAL_SCALES]
    return list(_USUAL_SCALES)
