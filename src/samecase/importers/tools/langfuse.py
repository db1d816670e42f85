"""Langfuse's traces, observations and scores: from its tables, its blob storage or its API.

Its tables and its API write keys as `traceId`, and its blob storage as `trace_id`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

from samecase.files.grid import ROW
from samecase.files.json_rows import outermost_objects
from samecase.files.json_stream import JsonStream, first_object
from samecase.files.nested import as_cell, parsed
from samecase.files.notes import Note
from samecase.files.streams import opening_of
from samecase.files.table import read_table
from samecase.files.values import fold_header
from samecase.importers.logged import Ending
from samecase.importers.tools.calls import LogFiles, LoggedCall, tool_importer
from samecase.importers.tools.messages import failure, input_of, reply_of
from samecase.importers.tools.spool import Spool, open_spool

Record = dict[str, Any]

# With folded keys, what marks each kind of record.
_TRACE = {"id", "timestamp", "input", "output", "metadata", "sessionid", "release"}
_OBSERVATION = {"id", "traceid", "type", "starttime", "parentobservationid"}
_SCORE = {"traceid", "name", "source", "datatype"}

_KINDS_OF_ROW = ("generation", "span", "trace", "score")
_LISTS_OF_A_PAGE = ("data", "observations", "scores")
# Any other list of plain values in a table's export is a score, under the score's name.
_OTHER_LISTS = {"input", "output", "tags", "tracetags", "toolcalls", "toolcallnames", "comments"}
_OTHER_LISTS |= {"observations", "scores", "metadata"}
_COPIED = {"id": "id", "trace_id": "traceid", "name": "name", "environment": "environment"}
_COPIED |= {"user_id": "userid", "session_id": "sessionid", "prompt": "promptname"}

_folded_key = lru_cache(maxsize=4096)(fold_header)


def _recognises(path: Path) -> bool:
    opening = opening_of(path)
    first = first_object(opening)
    if not first:
        return _is_record(re.split("[,;\t]", opening.partition("\n")[0].replace('"', "")))
    for key in _LISTS_OF_A_PAGE:
        records = first.get(key)
        if isinstance(records, list) and records and isinstance(records[0], dict):
            return _is_record(records[0]) or _is_record(first)
    return _is_record(first)


def _is_record(keys: Any) -> bool:
    folded = set(map(_folded_key, keys))
    return any(marks <= folded for marks in (_TRACE, _OBSERVATION, _SCORE))


def _read_calls(files: LogFiles) -> Iterator[LoggedCall]:
    """One call for each generation. Without any, the next kind of record in _KINDS_OF_ROW."""
    with open_spool() as context:
        kinds = _spool_context(files, context)
        wanted = next((kind for kind in _KINDS_OF_ROW if kind in kinds), None)
        left_out = 0
        for record, fields in _all_records(files):
            kind = _kind_of(fields)
            if kind == wanted:
                yield _call(record, fields, context)
            elif kind == "span":
                left_out += 1
    if left_out:
        note = f"{left_out:,} observation(s) are no generations, and gave only their metadata"
        files.notes.append(Note(note, routine=True))


def _spool_context(files: LogFiles, context: Spool) -> set[str]:
    """Keeps what a call may take over from other records. Returns the kinds of record there are."""
    kinds = set()
    for _, fields in _all_records(files):
        kind = _kind_of(fields)
        kinds.add(kind)
        if kind == "score":
            owner = fields.get("observationid") or fields["traceid"]
            context.add(owner, {"scores": {fields["name"]: [_score_value(fields)]}})
        elif kind == "trace":
            context.add(fields["id"], _own_context(fields))
        elif kind == "span" and not fields.get("parentobservationid"):
            context.add(fields["traceid"], {"metadata": _metadata(fields)})
    return kinds


def _kind_of(fields: Record) -> str:
    if fields.keys() >= _SCORE:
        return "score"
    if "starttime" not in fields:
        return "trace"
    return "generation" if fields["type"] == "GENERATION" else "span"


def _score_value(fields: Record) -> Any:
    if fields["datatype"] in ("NUMERIC", "BOOLEAN"):
        return float(fields["value"])
    return fields.get("stringvalue") or fields.get("value")


def _call(record: Record, fields: Record, context: Spool) -> LoggedCall:
    metadata: Record = {}
    scores: dict[str, list[Any]] = {}
    of_trace = context.get(fields["traceid"]) if fields.get("traceid") else []
    # A table's export has the trace's scores in each row, so later values replace earlier ones.
    for level in (of_trace, context.get(fields["id"]), [_own_context(fields)]):
        values: dict[str, list[Any]] = {}
        for each in level:
            metadata |= each.get("metadata", {})
            for name, given in each.get("scores", {}).items():
                values.setdefault(name, []).extend(given)
        scores |= values

    columns = {name: fields[key] for name, key in _COPIED.items() if key in fields}
    columns |= {
        "metadata": metadata,
        "scores": {name: _one_score(values) for name, values in scores.items()},
        "model": fields.get("model") or fields.get("providedmodelname"),
        # In CSV, Langfuse writes a time as JSON, with its quotes.
        "time": str(fields.get("starttime") or fields.get("timestamp") or "").strip('"'),
    }
    reply = reply_of(fields.get("output"))
    if fields.get("level") == "ERROR" and reply.ending is not Ending.REFUSED:
        reply = failure(fields.get("statusmessage"))
    elif not reply.served_model:
        reply = replace(reply, served_model=as_cell(columns["model"]))
    # The scores' own columns hold lists, which would hide the values under their short names.
    record = {key: value for key, value in record.items() if key not in scores}
    return LoggedCall(input_of(fields.get("input")), reply, columns, record)


def _own_context(fields: Record) -> Record:
    return {"metadata": _metadata(fields), "scores": fields["\0scores"]}


def _metadata(fields: Record) -> Record:
    metadata = parsed(fields.get("metadata"))
    return metadata if isinstance(metadata, dict) else {}


def _one_score(values: list[Any]) -> Any:
    """Several numbers count by their mean, as in Langfuse. Labels have to agree."""
    if all(isinstance(value, int | float) for value in values):
        return fmean(values)
    return values[0] if len(set(map(str, values))) == 1 else None


def _all_records(files: LogFiles) -> Iterator[tuple[Record, Record]]:
    """Each record as it is, and with folded keys."""
    for path in files.paths:
        for record in _records_of(path, files):
            fields = {_folded_key(key): value for key, value in record.items()}
            fields["\0scores"] = _score_columns(record)
            yield record, fields


def _score_columns(record: Record) -> dict[str, list[Any]]:
    scores = {}
    for key, cell in record.items():
        if not isinstance(cell, list | str) or _folded_key(key) in _OTHER_LISTS:
            continue
        values = parsed(cell)
        if isinstance(values, list) and values and isinstance(values[0], int | float | str):
            scores[key] = values
    return scores


def _records_of(path: Path, files: LogFiles) -> Iterator[Record]:
    first = first_object(opening_of(path))
    if not first:
        files.path = path
        table = read_table(path, files.options, expected=["id", "name", "input", "output"])
        for row in table.cells.iter_rows(named=True):
            files.number = row.pop(ROW)
            yield row
        return
    stream = files.stream(path)
    is_page = not _is_record(first) and any(key in first for key in _LISTS_OF_A_PAGE)
    yield from files.records(stream, _in_pages(stream) if is_page else outermost_objects(stream))


def _in_pages(stream: JsonStream) -> Iterator[None]:
    """Stops at each record in the API's pages, or in the download of one trace."""
    for _ in outermost_objects(stream):
        for key in stream.keys():  # noqa: SIM118
            if key in _LISTS_OF_A_PAGE:
                yield from stream.items()
            elif key == "trace":
                yield
            else:
                stream.skip()


LANGFUSE = tool_importer(
    "Langfuse's exports of traces, observations and scores.",
    _recognises,
    _read_calls,
    own_fields=("metadata", "scores"),
)
