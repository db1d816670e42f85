import json
from pathlib import Path

from samecase.importers.spec import LogSpec
from samecase.importers.table import import_log

ROOT = Path(__file__).parent.parent.parent
FIXTURES = ROOT / "tests" / "fixtures" / "logs"
PROMPTFOO = ROOT / "examples" / "log" / "promptfoo.json"
INSPECT = ROOT / "examples" / "log" / "inspect.eval"

LOGS = {
    "promptfoo": [PROMPTFOO],
    "promptfoo lines": [FIXTURES / "promptfoo.jsonl"],
    "inspect": [INSPECT],
    "inspect json": [FIXTURES / "inspect.json.gz"],
    "openai chat": [FIXTURES / "openai_results.jsonl", FIXTURES / "openai_requests.jsonl"],
    "openai responses": sorted(FIXTURES.glob("responses_*")),
    "anthropic": sorted(FIXTURES.glob("anthropic_*")),
    "langfuse": [FIXTURES / "langfuse_page.json"],
    "otlp": [FIXTURES / "otel_otlp.jsonl"],
    "otel console": [FIXTURES / "otel_console.json"],
    "otel events": [FIXTURES / "otel_events.jsonl"],
}
RAW_REPLY = {"outcome": "output", "scale": (1, 10), "case": "resume"}


def imported(source, **options):
    """The decisions table and the notes."""
    spec = LogSpec(**{"between": "race", "reference": "White"} | options)
    decisions, notes = import_log(source, spec)
    return decisions.table, notes


def values_of(table):
    (column,) = [name for name in table.columns if name.startswith("log.outcome")]
    return table[column].to_list()


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path
