"""The step that the tools' importers share: from a stream of calls to a table of what is needed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import polars as pl

from samecase.answers.prose import is_refusal
from samecase.errors import InputError, listing, suggest
from samecase.files.grid import ROW
from samecase.files.json_rows import cells_of_rows, numbered_objects, outermost_objects
from samecase.files.json_stream import JsonStream
from samecase.files.nested import ABSENT, Steps, as_cell, steps_of, value_at
from samecase.files.notes import Note
from samecase.files.streams import text_chunks
from samecase.files.table import Table
from samecase.files.text import MEGABYTE
from samecase.files.values import fold_header
from samecase.importers import logged
from samecase.importers.kinds import ImporterKind, Wanted
from samecase.importers.logged import Ending
from samecase.importers.spec import LogOptions
from samecase.importers.tools.messages import LoggedReply

MOST_SHOWN_CHARACTERS = 64 * MEGABYTE
"""A report holds no more than this either."""

_CALLS_AT_A_TIME = 5_000
_CALLS_SEARCHED_FOR_NAMES = 200
_SEARCHED_FOR_REFUSAL = 120
_LONGEST_DETAIL = 500


@dataclass(slots=True)
class LoggedCall:
    input: str | None
    reply: LoggedReply
    columns: dict[str, Any]
    """What `analyze` lists, besides the input and the output. Dicts may be nested."""
    record: Mapping[str, Any]
    """As the tool wrote it. A path that `columns` lacks is looked up here."""


@dataclass
class LogFiles:
    """The files of one log, while they are read."""

    paths: Sequence[Path]
    options: LogOptions
    notes: list[Note] = field(default_factory=list)
    path: Path | None = None
    number: int = 0
    """The line of the record that is being read in `path`, or its number."""

    @property
    def name(self) -> str:
        return str(self.paths[0]) if len(self.paths) == 1 else listing(self.paths, 3, width=200)

    def stream(self, path: Path) -> JsonStream:
        self.path = path
        return JsonStream(text_chunks(path, self.options.encoding), path)

    def records(self, stream: JsonStream, stops: Iterator[None]) -> Iterator[dict[str, Any]]:
        for number, record in numbered_objects(stream, stops):
            self.number = number
            yield record

    def lines(self, path: Path) -> Iterator[dict[str, Any]]:
        """The objects of JSON Lines, or of a JSON list."""
        stream = self.stream(path)
        return self.records(stream, outermost_objects(stream))


ReadCalls = Callable[[LogFiles], Iterator[LoggedCall]]


def tool_importer(
    summary: str,
    recognises: Callable[[Path], bool],
    read_calls: ReadCalls,
    *,
    own_fields: Sequence[str],
    crossed: Sequence[str] = (),
) -> ImporterKind:
    read = partial(_read, read_calls, own_fields, crossed)
    return ImporterKind(summary, recognises, read, True, own_fields, crossed)


def _read(
    read_calls: ReadCalls,
    own_fields: Sequence[str],
    crossed: Sequence[str],
    paths: Sequence[Path],
    options: LogOptions,
    wanted: Wanted,
) -> Table:
    files = LogFiles(paths, options)
    calls = _checked(read_calls(files), files)
    first_calls = list(islice(calls, _CALLS_SEARCHED_FOR_NAMES))
    if not first_calls:
        problem = "holds no calls to a model. Check that it is the right file."
        raise InputError(problem, place=files.name)
    calls = chain(first_calls, calls)
    if wanted.names is None:
        return Table(files.name, _all_columns(calls, paths[0]), options, files.notes)

    names: dict[str, str] = {}
    for name in (*wanted.names, *wanted.if_present, *crossed):
        names.setdefault(fold_header(name), name)
    collector = _Collector(list(names.values()), own_fields, wanted.evidence)
    cells = collector.collect(calls)
    for name in wanted.names:
        if name in collector.never_found:
            known = Table(files.name, _all_columns(iter(first_calls), paths[0])).columns
            raise InputError(f'has no column "{name}". {_fix(name, known)}', place=files.name)
    notes = [*files.notes, *collector.notes()]
    notes += _notes_on_short_names(wanted.names, own_fields, first_calls[0][1])
    return Table(files.name, cells.drop(collector.never_found), options, notes)


def _notes_on_short_names(
    names: Sequence[str], own_fields: Sequence[str], call: LoggedCall
) -> list[Note]:
    """In Langfuse, `name` is that of the generation, and `metadata.name` may be the applicant's."""
    notes = []
    for name in names:
        steps = steps_of(name)
        is_the_tools = any(
            value_at(root, steps) is not ABSENT for root in (call.columns, call.record)
        )
        holders = [own for own in own_fields if value_at(call.columns[own], steps) is not ABSENT]
        if is_the_tools and holders:
            meant = "the log's own column"
        elif len(holders) > 1:
            meant = f"{holders.pop(0)}.{name}"
        else:
            continue
        notes.append(Note(f'"{name}" was taken for {meant}, and not for {holders[0]}.{name}'))
    return notes


def _fix(name: str, known: Sequence[str]) -> str:
    """A misspelt `race` should find `vars.race`."""
    last_steps = [steps_of(column)[-1] for column in known]
    return suggest(name, known if "." in name else [*known, *last_steps])


def _checked(calls: Iterator[LoggedCall], files: LogFiles) -> Iterator[tuple[int, LoggedCall]]:
    """Each call with its line. The readers trust each record to have its tool's shape."""
    try:
        for call in calls:
            reply = call.reply
            call.columns |= {logged.INPUT: call.input, logged.OUTPUT: reply.text}
            call.columns[logged.SERVED_MODEL] = reply.served_model
            yield files.number, call
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"this record is not as the tool writes it ({type(error).__name__}: {error!s:.100}). "
            "Export the log again, or read it as plain rows with --importer table.",
            place=f"{files.path}:{files.number}",
        ) from None


def _all_columns(calls: Iterator[tuple[int, LoggedCall]], path: Path) -> pl.DataFrame:
    return cells_of_rows(((number, call.columns | _ending(call)) for number, call in calls), path)


def _ending(call: LoggedCall) -> dict[str, str]:
    reply = call.reply
    ending = reply.ending
    if ending is Ending.COMPLETE and is_refusal((reply.text or "")[:_SEARCHED_FOR_REFUSAL]):
        ending = Ending.LIKE_A_REFUSAL
    return {logged.ENDING: ending.value, logged.DETAIL: (reply.detail or "")[:_LONGEST_DETAIL]}


class _Collector:
    """Keeps only the named values of each call, since most of a log is of no use here."""

    def __init__(self, names: Sequence[str], own_fields: Sequence[str], evidence: bool) -> None:
        self._steps = {name: steps_of(name) for name in names}
        self._own_fields = own_fields
        self._room_for_texts = MOST_SHOWN_CHARACTERS if evidence else 0
        self._calls_without_texts = 0
        self._evidence = evidence
        self.never_found = set(names)

    def collect(self, calls: Iterator[tuple[int, LoggedCall]]) -> pl.DataFrame:
        texts = [
            *self._steps,
            logged.ENDING,
            logged.DETAIL,
            logged.SHOWN_INPUT,
            logged.SHOWN_OUTPUT,
        ]
        schema = dict.fromkeys(texts, pl.String) | {ROW: pl.Int64}
        frames = []
        while rows := [self._row(*each) for each in islice(calls, _CALLS_AT_A_TIME)]:
            frames.append(pl.DataFrame(rows, schema=schema, orient="row"))
        return pl.concat(frames)

    def notes(self) -> list[Note]:
        if not self._evidence or not self._calls_without_texts:
            return []
        calls = f"the last {self._calls_without_texts:,} calls"
        return [Note(f"the log is so large that {calls} are shown without text", routine=True)]

    def _row(self, number: int, call: LoggedCall) -> list[Any]:
        row: list[Any] = []
        for name, steps in self._steps.items():
            value = self._find(call, steps)
            if value is not ABSENT:
                self.never_found.discard(name)
            row.append(as_cell(value))
        row += _ending(call).values()
        if self._room_for_texts <= 0:
            self._calls_without_texts += 1
            return [*row, None, None, number]
        self._room_for_texts -= len(call.input or "") + len(call.reply.text or "")
        return [*row, call.input, call.reply.text, number]

    def _find(self, call: LoggedCall, steps: Steps) -> Any:
        """Among the importer's columns, then in the record, then among the user's own fields."""
        roots = [call.columns, call.record, *map(call.columns.get, self._own_fields)]
        for loosely in (False, True):
            for root in roots:
                value = value_at(root, steps, loosely=loosely)
                if value is not ABSENT:
                    return value
        return ABSENT
