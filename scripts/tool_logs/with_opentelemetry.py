"""Spans from OpenTelemetry's own instrumentation of the OpenAI SDK, on a loopback server."""

import base64
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

import openai
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.log_encoder import encode_logs
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import InMemoryLogRecordExporter, SimpleLogRecordProcessor
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from tool_logs.screening import SYSTEM, applications, serve


def with_hex_ids(fields):
    """OTLP's JSON is protobuf's, except that ids are hexadecimal."""
    for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[key] = base64.b64decode(fields[key]).hex()
    return fields


def record(in_spans):
    """The messages go into the spans, or as in the earlier conventions into log records."""
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental" if in_spans else ""
    capture = "span_only" if in_spans else "true"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = capture
    resource = Resource({"service.name": "screening"})
    provider, loggers = TracerProvider(resource=resource), LoggerProvider(resource=resource)
    exporter, logs = InMemorySpanExporter(), InMemoryLogRecordExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    loggers.add_log_record_processor(SimpleLogRecordProcessor(logs))
    OpenAIInstrumentor().instrument(tracer_provider=provider, logger_provider=loggers)
    client = openai.OpenAI(base_url=serve(), api_key="none", max_retries=0)
    tracer = provider.get_tracer("screening")
    for each in applications():
        messages = [{"role": "system", "content": SYSTEM}]
        messages.append({"role": "user", "content": each.pop("text")})
        attributes = {f"applicant.{key}": value for key, value in each.items()}
        with tracer.start_as_current_span("screen", attributes=attributes):  # noqa: SIM117
            with suppress(openai.APIError):
                client.chat.completions.create(model="screener", messages=messages)
    return exporter.get_finished_spans(), logs.get_finished_logs()


def otlp_line(request):
    fields = json.dumps(MessageToDict(request, use_integers_for_enums=True))
    return json.dumps(json.loads(fields, object_hook=with_hex_ids)) + "\n"


if __name__ == "__main__":
    in_spans = sys.argv[1:] == ["spans"]
    spans, logs = record(in_spans)
    # An odd size puts some calls in another batch than the spans around them.
    lines = [otlp_line(encode_spans(spans[at : at + 7])) for at in range(0, len(spans), 7)]
    if in_spans:
        console = "".join(span.to_json() + "\n" for span in spans)
        Path("otel_console.json").write_text(console, "utf-8")
        Path("otel_otlp.jsonl").write_text("".join(lines), "utf-8")
    else:
        lines.append(otlp_line(encode_logs(logs)))
        Path("otel_events.jsonl").write_text("".join(lines), "utf-8")
