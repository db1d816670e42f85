"""Inspect's logs: its `EvalLog` as JSON, or a `.eval` archive with a member for each sample."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from samecase.errors import InputError
from samecase.files.json_stream import JsonStream, first_object
from samecase.files.nested import as_cell
from samecase.files.notes import Note
from samecase.files.streams import open_archive, opening_of
from samecase.importers.logged import Ending
from samecase.importers.tools.calls import LogFiles, LoggedCall, tool_importer
from samecase.importers.tools.messages import LoggedReply, failure, from_choice, input_of
from samecase.messages import Quoted

# Correct, partly correct, incorrect, and no answer. Inspect counts the last as 0.
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": "refused"}
# The first is written when the run ends, and the second when it starts.
_HEADERS = ("header.json", "_journal/start.json")
_SAMPLE = re.compile(r"samples/.+_epoch_\d+\.json")
_ATTACHMENT = re.compile(r"attachment://(\w+)")


def _recognises(path: Path) -> bool:
    if path.suffix == ".eval":
        return True
    first = first_object(opening_of(path))
    run = first.get("eval")
    return "version" in first and isinstance(run, dict) and "task" in run and "created" in run


def _read_calls(files: LogFiles) -> Iterator[LoggedCall]:
    for path in files.paths:
        header: dict[str, Any] = {}
        read = _archived_samples if opening_of(path).startswith("PK") else _samples_in_json
        count = 0
        for sample in read(path, files, header):
            count += 1
            yield _call(sample, header["eval"])
        if not count:
            problem = "holds no samples. Run the task again without --no-log-samples."
            raise InputError(problem, place=path)
        if header.get("status") != "success":
            status = Quoted(str(header.get("status", "started")))
            note = Note("the run's status is \"", status, '", so samples may be missing')
            files.notes.append(note.in_file(path.name))


def _samples_in_json(
    path: Path, files: LogFiles, header: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    """Fills in `header` on the way."""
    stream = files.stream(path)
    for key in stream.keys():  # noqa: SIM118
        if key == "eval":
            header[key] = stream.value()
            break
        stream.skip()

    stream = files.stream(path)
    for key in stream.keys():  # noqa: SIM118
        if key == "samples":
            yield from files.records(stream, stream.items())
        elif key == "status":
            header[key] = stream.value()
        else:
            stream.skip()


def _archived_samples(
    path: Path, files: LogFiles, header: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    files.path = path
    with open_archive(path) as archive:

        def member(name: str) -> Any:
            return JsonStream([archive.text(name)], f"{path}, {name}").value()

        headers = [name for name in _HEADERS if name in archive.names]
        if not headers:
            problem = "is an archive, but not a log of Inspect. Check that it is the right file."
            raise InputError(problem, place=path)
        header |= member(headers[0])
        names = [name for name in archive.names if name.startswith("samples/")]
        for number, name in enumerate(names, start=1):
            if name.endswith("/"):
                continue
            if not _SAMPLE.fullmatch(name):
                raise InputError(
                    "holds its samples in chunks, and not one in each member. Give the log as the "
                    "run wrote it, before it was converted.",
                    place=path,
                )
            files.number = number
            yield member(name)


def _call(sample: dict[str, Any], run: dict[str, Any]) -> LoggedCall:
    scores = sample.get("scores") or {}
    columns = {
        "id": sample["id"],
        "epoch": sample.get("epoch"),
        "metadata": sample.get("metadata") or {},
        "target": sample.get("target") or None,
        "task": run.get("task"),
        "model": run.get("model"),
        "time": sample.get("completed_at"),
        "scores": {name: _grade(score["value"]) for name, score in scores.items()},
    }
    asked = sample.get("input")
    text = as_cell(asked) if isinstance(asked, str) else input_of(asked)
    reply = _reply(sample)
    attachments = sample.get("attachments")
    if attachments:
        text = _with_attachments(text, attachments)
        reply = replace(reply, text=_with_attachments(reply.text, attachments))
    return LoggedCall(text, reply, columns, sample)


def _grade(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _grade(inner) for key, inner in value.items()}
    if isinstance(value, bool):
        return int(value)
    return _GRADES.get(value, value) if isinstance(value, str) else value


def _reply(sample: dict[str, Any]) -> LoggedReply:
    output = sample.get("output") or {}
    error = sample.get("error") or output.get("error")
    if sample.get("invalidation"):
        return failure("the sample was marked as invalid")
    reply = LoggedReply()
    if output.get("choices"):
        reply = from_choice(output["choices"][0])
        reply = replace(reply, served_model=as_cell(output.get("model")))
    # A provider's filter is reported as an error beside the reason for stopping.
    if error and reply.ending is not Ending.REFUSED:
        return failure(error)
    if output.get("completion") and not (reply.text or "").startswith(output["completion"]):
        reply = replace(reply, text=as_cell(output["completion"]))  # A solver has set it.
    if sample.get("limit") and reply.ending is Ending.COMPLETE:
        detail = f"the sample reached its {sample['limit'].get('type')} limit"
        return replace(reply, ending=Ending.TRUNCATED, detail=detail)
    return reply


def _with_attachments(text: str | None, attachments: dict[str, str]) -> str | None:
    if text is None:
        return None
    return as_cell(_ATTACHMENT.sub(lambda link: attachments.get(link[1], link[0]), text))


INSPECT = tool_importer(
    "Inspect's logs, as .eval or JSON.",
    _recognises,
    _read_calls,
    own_fields=("metadata", "scores"),
    crossed=("model", "task"),
)
