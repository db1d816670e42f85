"""Calls to models in OpenTelemetry's GenAI conventions, today's and the earlier ones."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from samecase.errors import listing
from samecase.files.json_stream import first_object
from samecase.files.nested import as_cell, parsed
from samecase.files.notes import Note
from samecase.files.streams import opening_of
from samecase.importers.logged import Ending
from samecase.importers.tools.calls import LogFiles, LoggedCall, tool_importer
from samecase.importers.tools.messages import (
    LoggedReply,
    failure,
    from_choice,
    input_of,
    reply_of,
)
from samecase.importers.tools.otlp import Event, Record, Span, is_telemetry, read_telemetry
from samecase.importers.tools.spool import Spool, open_spool
from samecase.messages import Quoted

MOST_ANCESTORS = 32

_INFERENCE = ("chat", "text_completion", "generate_content", "completion")
_NO_DECISIONS = ("embeddings", "retrieval", "execute_tool", "create_agent", "invoke_agent")
_NUMBERED_MESSAGE = re.compile(r"gen_ai\.(prompt|completion)\.(\d+)\.(\w+)")
_NOT_THE_USERS = ("gen_ai.", "llm.", "error.")


def _recognises(path: Path) -> bool:
    return is_telemetry(first_object(opening_of(path)))


def _read_calls(files: LogFiles) -> Iterator[LoggedCall]:
    """Two passes, since a span ends, and is written, before the spans around it."""
    calls = without_content = 0
    has_inference = False
    left_out: Counter[str] = Counter()
    with open_spool() as parents, open_spool() as events:
        for item in _all_items(files):
            if isinstance(item, Event):
                events.add(item.span, asdict(item))
            elif _is_inference(item):
                has_inference = True
            else:
                parents.add(item.id, [item.parent, _users_attributes(item.attributes)])
                left_out.update(filter(None, [_operation_of(item)]))
        for item in _all_items(files):
            if isinstance(item, Span) and (_is_inference(item) or not has_inference):
                item.events += [Event(**event) for event in events.get(item.id)]
                call = _call(item, _inherited(item, parents))
                calls += 1
                without_content += call.input is None and call.reply.text is None
                yield call
    if not has_inference:
        files.notes.append(Note("no span is a call to a model, so every span is a row"))
        return
    if left_out:
        opening = f"{left_out.total():,} span(s) were left out, as their operation is "
        is_routine = set(left_out).issubset(_NO_DECISIONS)
        files.notes.append(Note(opening, Quoted(listing(left_out)), routine=is_routine))
    if calls and without_content == calls:
        advice = "set OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT to record them"
        files.notes.append(Note(f"the spans hold neither inputs nor outputs; {advice}"))


def _all_items(files: LogFiles) -> Iterator[Span | Event]:
    for path in files.paths:
        yield from read_telemetry(path, files)


def _operation_of(span: Span) -> str | None:
    attributes = span.attributes
    return as_cell(attributes.get("gen_ai.operation.name") or attributes.get("llm.request.type"))


def _is_inference(span: Span) -> bool:
    """Embeddings, tools and agents have spans of their own, which hold no decision of a model."""
    operation = _operation_of(span)
    if operation:
        return operation in _INFERENCE
    return any(key.startswith(("gen_ai.request.", "gen_ai.output.")) for key in span.attributes)


def _users_attributes(attributes: Record) -> Record:
    return {key: value for key, value in attributes.items() if not key.startswith(_NOT_THE_USERS)}


def _inherited(span: Span, parents: Spool) -> Record:
    """Who the call is about is usually set on a span around it. The nearest one counts."""
    attributes: Record = {}
    parent = span.parent
    for _ in range(MOST_ANCESTORS):
        found = parents.get(parent) if parent else []
        if not found:
            break
        parent, own = found[0]
        attributes = own | attributes
    return attributes


def _call(span: Span, inherited: Record) -> LoggedCall:
    attributes: Record = {}
    scores = {}
    for event in span.events:
        if event.name == "gen_ai.evaluation.result":
            label = event.attributes.get("gen_ai.evaluation.score.label")
            score = event.attributes.get("gen_ai.evaluation.score.value", label)
            scores[event.attributes["gen_ai.evaluation.name"]] = score
        elif event.name.startswith("gen_ai."):
            attributes |= event.attributes
    attributes |= span.attributes

    columns = {
        "attributes": inherited | _users_attributes(span.attributes),
        "resource": span.resource,
        "scores": scores,
        "span": span.name,
        "trace_id": span.id.partition("/")[0],
        "model": attributes.get("gen_ai.request.model"),
        "time": span.time,
    }
    reply = _reply(span, attributes)
    reply = replace(reply, served_model=as_cell(attributes.get("gen_ai.response.model")))
    conventional = {key: attributes[key] for key in attributes if key.startswith(_NOT_THE_USERS)}
    record = span.record | conventional | {"attributes": attributes}
    return LoggedCall(_input(span, attributes), reply, columns, record)


def _input(span: Span, attributes: Record) -> str | None:
    asked = attributes.get("gen_ai.input.messages") or attributes.get("gen_ai.prompt")
    if asked:
        return input_of(asked)
    messages = _numbered_messages(attributes, "prompt", role="user")
    for event in span.events:
        if event.name == "gen_ai.user.message":
            messages.append({"role": "user"} | _body_of(event))
    return input_of(messages) if messages else None


def _reply(span: Span, attributes: Record) -> LoggedReply:
    if span.error is not None or "error.type" in attributes:
        return failure(span.error or attributes.get("error.type"))
    reasons = parsed(attributes.get("gen_ai.response.finish_reasons")) or [None]
    reply = _first_choice(span, attributes)
    if reply.ending is not Ending.COMPLETE:
        return reply
    return reply.ended_by(reasons[0] if isinstance(reasons, list) else reasons)


def _first_choice(span: Span, attributes: Record) -> LoggedReply:
    said = attributes.get("gen_ai.output.messages") or attributes.get("gen_ai.completion")
    choices = parsed(said) or _numbered_messages(attributes, "completion", role="assistant")
    if choices:
        return reply_of(choices[:1] if isinstance(choices, list) else choices)
    for event in span.events:
        if event.name == "gen_ai.choice":
            choice = _body_of(event)
            message = parsed(choice.get("message"))
            if not isinstance(message, dict):
                message = {"content": message}
            return from_choice(choice | {"message": message})
    return LoggedReply()


def _body_of(event: Event) -> Record:
    """A span's event has no body, so its attributes stand in for one."""
    body: Any = parsed(event.body or event.attributes.get("gen_ai.event.content"))
    return body if isinstance(body, dict) else event.attributes


def _numbered_messages(attributes: Record, side: str, role: str) -> list[Record]:
    """From attributes such as gen_ai.prompt.0.content."""
    messages: dict[int, Record] = {}
    for key, value in attributes.items():
        numbered = _NUMBERED_MESSAGE.fullmatch(key)
        if numbered and numbered[1] == side:
            messages.setdefault(int(numbered[2]), {"role": role})[numbered[3]] = value
    return [messages[number] for number in sorted(messages)]


OPENTELEMETRY = tool_importer(
    "OpenTelemetry GenAI spans, as OTLP JSON or from the console exporter.",
    _recognises,
    _read_calls,
    own_fields=("attributes", "scores", "resource"),
)
