"""OpenTelemetry's spans and events, from OTLP's JSON or from the Python SDK's console exporter."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samecase.files.json_rows import outermost_objects
from samecase.files.json_stream import JsonStream, first_object
from samecase.files.streams import opening_of
from samecase.importers.tools.calls import LogFiles

Record = dict[str, Any]

# A batch holds resources, which hold scopes, which hold the records. Tempo says "batches".
_RESOURCES = ("resourceSpans", "resourceLogs", "batches")
_SCOPES = ("scopeSpans", "scopeLogs", "instrumentationLibrarySpans")
_STATUS_ERROR = (2, "STATUS_CODE_ERROR", "ERROR")


@dataclass(slots=True)
class Event:
    """A span's event, or a log record that points to a span."""

    span: str
    name: str
    attributes: Record
    body: Any = None


@dataclass(slots=True)
class Span:
    id: str
    """With that of its trace, as are `parent` and an event's `span`."""
    parent: str | None
    name: str
    time: str | None
    attributes: Record
    resource: Record
    events: list[Event]
    error: str | None
    """Not None if it failed."""
    record: Record


def is_telemetry(first: Record) -> bool:
    if isinstance(first.get("resourceSpans") or first.get("resourceLogs"), list):
        return True
    return _is_console_span(first) or {"body", "span_id", "severity_number"} <= first.keys()


def _is_console_span(record: Record) -> bool:
    context = record.get("context")
    return isinstance(context, dict) and "span_id" in context and "attributes" in record


def read_telemetry(path: Path, files: LogFiles) -> Iterator[Span | Event]:
    if not any(key in first_object(opening_of(path)) for key in _RESOURCES):
        for record in files.lines(path):
            yield _console_span(record) if _is_console_span(record) else _console_event(record)
        return
    stream = files.stream(path)
    for _ in outermost_objects(stream):
        for _ in _items_of(stream, _RESOURCES):
            yield from _of_resource(stream, files)


def _items_of(stream: JsonStream, keys: tuple[str, ...]) -> Iterator[None]:
    for key in stream.keys():  # noqa: SIM118
        if key in keys:
            yield from stream.items()
        else:
            stream.skip()


def _of_resource(stream: JsonStream, files: LogFiles) -> Iterator[Span | Event]:
    resource: Record = {}
    for key in stream.keys():  # noqa: SIM118
        if key == "resource":
            resource = _attributes(stream.value().get("attributes"))
        elif key in _SCOPES:
            for _ in stream.items():
                for record in files.records(stream, _items_of(stream, ("spans", "logRecords"))):
                    yield _otlp_log(record) if key == "scopeLogs" else _otlp_span(record, resource)
        else:
            stream.skip()


def _otlp_span(record: Record, resource: Record) -> Span:
    trace, parent = record.get("traceId"), record.get("parentSpanId")
    span = _key(trace, record["spanId"])
    events = []
    for event in record.get("events") or ():
        events.append(Event(span, event.get("name", ""), _attributes(event.get("attributes"))))
    status = record.get("status") or {}
    return Span(
        id=span,
        parent=_key(trace, parent) if parent else None,
        name=record.get("name", ""),
        time=record.get("startTimeUnixNano"),
        attributes=_attributes(record.get("attributes")),
        resource=resource,
        events=events,
        error=status.get("message", "") if status.get("code") in _STATUS_ERROR else None,
        record=record,
    )


def _otlp_log(record: Record) -> Event:
    attributes = _attributes(record.get("attributes"))
    name = record.get("eventName") or attributes.get("event.name", "")
    span = _key(record.get("traceId"), record.get("spanId"))
    return Event(span, name, attributes, _plain(record.get("body") or {}))


def _console_span(record: Record) -> Span:
    trace, parent = record["context"]["trace_id"], record.get("parent_id")
    span = _key(trace, record["context"]["span_id"])
    events = []
    for event in record.get("events") or ():
        events.append(Event(span, event.get("name", ""), event.get("attributes") or {}))
    status = record.get("status") or {}
    has_failed = status.get("status_code") in _STATUS_ERROR
    return Span(
        id=span,
        parent=_key(trace, parent) if parent else None,
        name=record.get("name", ""),
        time=record.get("start_time"),
        attributes=record["attributes"] or {},
        resource=(record.get("resource") or {}).get("attributes") or {},
        events=events,
        error=status.get("description", "") if has_failed else None,
        record=record,
    )


def _console_event(record: Record) -> Event:
    attributes = record.get("attributes") or {}
    name = record.get("event_name") or attributes.get("event.name", "")
    return Event(_key(record["trace_id"], record["span_id"]), name, attributes, record["body"])


def _key(trace: object, span: object) -> str:
    return f"{str(trace).removeprefix('0x')}/{str(span).removeprefix('0x')}"


def _attributes(pairs: list[Record] | None) -> Record:
    return {pair["key"]: _plain(pair.get("value") or {}) for pair in pairs or ()}


def _plain(value: Record) -> Any:
    """OTLP wraps each value in its type, as in {"stringValue": "chat"}."""
    for kind, inner in value.items():
        if kind == "arrayValue":
            return [_plain(item) for item in inner.get("values") or ()]
        if kind == "kvlistValue":
            return _attributes(inner.get("values"))
        return int(inner) if kind == "intValue" else inner
    return None
