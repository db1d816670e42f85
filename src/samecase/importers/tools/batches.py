"""OpenAI's and Anthropic's batch files. Requests and results are joined by their `custom_id`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samecase.errors import InputError, listing
from samecase.files.json_stream import first_object
from samecase.files.notes import Note
from samecase.files.streams import opening_of
from samecase.importers.tools.calls import LogFiles, LoggedCall, tool_importer
from samecase.importers.tools.messages import LoggedReply, failure, input_of, reply_of
from samecase.importers.tools.spool import Spool, open_spool

Record = dict[str, Any]

# The first that an id holds splits it, so that "cv-17_Black" has two parts.
_SEPARATORS = [re.compile(pattern) for pattern in (r"\|", "__", ":", "/", "--", "_", "-")]
_NO_RESULT = failure("the batch's files hold no result for this request")
_ANTHROPIC_RESULTS = ("succeeded", "errored", "canceled", "expired")


@dataclass(frozen=True)
class _BatchFormat:
    body_key: str
    """Where a request's line holds the request."""
    is_request: Callable[[Record], bool]
    is_result: Callable[[Record], bool]
    reply_of: Callable[[Record], LoggedReply]

    def recognises(self, path: Path) -> bool:
        first = first_object(opening_of(path))
        return "custom_id" in first and (self.is_request(first) or self.is_result(first))

    def read_calls(self, files: LogFiles) -> Iterator[LoggedCall]:
        request_files = []
        for path in files.paths:
            if self.is_request(first_object(opening_of(path))):
                request_files.append(path)
        result_files = [path for path in files.paths if path not in request_files]
        with open_spool() as requests:
            for path in request_files:
                for request in files.lines(path):
                    _add_request(request, requests, files)
            yield from self._answered_calls(result_files, requests, files)
            for request in requests.unused():
                yield self._call(request, {}, _NO_RESULT)

    def _answered_calls(
        self, paths: list[Path], requests: Spool, files: LogFiles
    ) -> Iterator[LoggedCall]:
        results = unmatched = 0
        for path in paths:
            for result in files.lines(path):
                (request,) = requests.get(result["custom_id"]) or [{}]
                requests.mark_used(result["custom_id"])
                results += 1
                unmatched += not request
                yield self._call(request, result, self.reply_of(result))
        if requests.count and results and unmatched == results:
            problem = "no result has the custom_id of a request. Give the files of one batch."
            raise InputError(problem, place=files.name)
        if requests.count and unmatched:
            files.notes.append(Note(f"{unmatched:,} result(s) belong to none of the requests"))
        if not requests.count:
            note = "the batch's file of requests was not given, so its inputs are unknown"
            files.notes.append(Note(note, routine=True))
        if not paths:
            files.notes.append(Note("only the batch's requests were given, and no results"))

    def _call(self, request: Record, result: Record, reply: LoggedReply) -> LoggedCall:
        record = request | result
        body = request.get(self.body_key) or {}
        answered = (result.get("response") or {}).get("body") or {}
        columns = {
            "custom_id": record["custom_id"],
            "part": _parts_of(str(record["custom_id"])),
            "metadata": body.get("metadata") or answered.get("metadata") or {},
            "model": body.get("model"),
            "time": answered.get("created") or answered.get("created_at"),
        }
        asked = body.get("messages") or body.get("input") or body.get("prompt")
        return LoggedCall(input_of(asked), reply, columns, record)


def _add_request(request: Record, requests: Spool, files: LogFiles) -> None:
    custom_id = request["custom_id"]
    earlier = requests.get(custom_id)
    # The same request may have been sent again in a second batch, after it failed.
    if earlier and earlier != [request]:
        raise InputError(
            f"an earlier request has the custom_id {listing([custom_id])} too, so its result "
            "cannot be told apart. Read one batch at a time.",
            place=f"{files.path}:{files.number}",
        )
    if not earlier:
        requests.add(custom_id, request)


def _parts_of(custom_id: str) -> dict[str, str]:
    """People write a request's case and group into its id, for lack of another place."""
    for separator in _SEPARATORS:
        parts = separator.split(custom_id)
        if len(parts) > 1:
            return {str(number): part for number, part in enumerate(parts, start=1)}
    return {}


def _is_openai_request(line: Record) -> bool:
    return "url" in line and isinstance(line.get("body"), dict)


def _is_openai_result(line: Record) -> bool:
    response = line.get("response")
    if isinstance(response, dict):
        return "status_code" in response
    return "response" in line and response is None and isinstance(line.get("error"), dict)


def _openai_reply(result: Record) -> LoggedReply:
    response = result.get("response") or {}
    body = response.get("body") or {}
    error = result.get("error") or body.get("error")
    if error or str(response.get("status_code")) != "200":
        return failure(error or f"HTTP status {response.get('status_code')}")
    if not body.get("choices") and body.get("object") != "response":
        return LoggedReply()
    return reply_of(body)


def _is_anthropic_request(line: Record) -> bool:
    return isinstance(line.get("params"), dict) and "messages" in line["params"]


def _is_anthropic_result(line: Record) -> bool:
    result = line.get("result")
    return isinstance(result, dict) and result.get("type") in _ANTHROPIC_RESULTS


def _anthropic_reply(line: Record) -> LoggedReply:
    result = line["result"]
    if result["type"] not in _ANTHROPIC_RESULTS:
        raise ValueError(f"there is no type of result {listing([result['type']])}")
    if result["type"] == "succeeded":
        return reply_of({"role": "assistant"} | result["message"])
    return failure(result.get("error") or f"the request's result is {result['type']}")


_OPENAI = _BatchFormat("body", _is_openai_request, _is_openai_result, _openai_reply)
_ANTHROPIC = _BatchFormat("params", _is_anthropic_request, _is_anthropic_result, _anthropic_reply)
_OWN_FIELDS = ("metadata", "part")

OPENAI_BATCH = tool_importer(
    "The input, output and error files of an OpenAI batch.",
    _OPENAI.recognises,
    _OPENAI.read_calls,
    own_fields=_OWN_FIELDS,
)
ANTHROPIC_BATCH = tool_importer(
    "The requests and results of an Anthropic message batch.",
    _ANTHROPIC.recognises,
    _ANTHROPIC.read_calls,
    own_fields=_OWN_FIELDS,
)
