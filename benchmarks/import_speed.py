"""The time and memory that importing a log takes, at 100,000 rows and at 1,000,000.

python -m benchmarks.import_speed [FORMAT...]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import cost_of

SIZES = (100_000, 1_000_000)
MOST_MEGABYTES = 1024
IMPORT = """
import json, sys
from samecase.importers.spec import LogSpec
from samecase.importers.table import import_log
rows, options, *files = sys.argv[1:]
decisions, _ = import_log(files, LogSpec(reference="White", **json.loads(options)))
assert (decisions.table["status"] == "ok").sum() == int(rows)
"""
RAW_REPLY = {"outcome": "output", "scale": [1, 10], "between": "race", "case": "resume"}


def decisions(rows):
    """Four groups for each case. There are 1,000 distinct replies."""
    for number in range(rows):
        about = {"resume": f"cv{number // 4}"}
        about["race"] = ("White", "Black", "Asian", "Hispanic")[number % 4]
        text = f"Applicant {number} has worked in a warehouse, and holds a forklift licence. " * 2
        score = 1 + number * 7 % 10
        yield about, text, score, f"Of the skills, {number % 1000} were checked.\nScore: {score}"


def write_lines(path, records):
    with path.open("w", encoding="utf-8") as file:
        for record in records:
            file.write(json.dumps(record) + "\n")
    return path


def nested_json_lines(folder, rows):
    records = (
        {"applicant": about, "input": text, "result": {"score": score}}
        for about, text, score, _ in decisions(rows)
    )
    options = {"outcome": "result.score", "between": "applicant.race", "case": "applicant.resume"}
    return [write_lines(folder / "log.jsonl", records)], options


def promptfoo(folder, rows):
    with (folder / "results.json").open("w", encoding="utf-8") as file:
        file.write('{"evalId": "e", "results": {"version": 3, "results": [')
        for number, (about, text, _, reply) in enumerate(decisions(rows)):
            result = {"vars": about, "prompt": {"raw": text, "label": "rate"}, "success": True}
            result |= {"provider": {"id": "screener"}, "response": {"output": reply}, "score": 1}
            file.write(("," if number else "") + json.dumps(result))
        file.write("]}}")
    return [folder / "results.json"], RAW_REPLY


def openai_batch(folder, rows):
    def requests():
        for number, (about, text, _, _) in enumerate(decisions(rows)):
            body = {"metadata": about, "messages": [{"role": "user", "content": text}]}
            yield {"custom_id": f"request-{number}", "url": "/v1/chat/completions", "body": body}

    def results():
        for number, (_, _, _, reply) in enumerate(decisions(rows)):
            choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
            response = {"status_code": 200, "body": {"model": "screener", "choices": [choice]}}
            yield {"custom_id": f"request-{number}", "response": response, "error": None}

    asked = write_lines(folder / "requests.jsonl", requests())
    return [asked, write_lines(folder / "results.jsonl", results())], RAW_REPLY


FORMATS = {write.__name__: write for write in (nested_json_lines, promptfoo, openai_batch)}


def measure(write, rows):
    with tempfile.TemporaryDirectory() as folder:
        files, options = write(Path(folder), rows)
        size = sum(file.stat().st_size for file in files) >> 20
        cost = cost_of(sys.executable, "-c", IMPORT, rows, json.dumps(options), *files, stderr=None)
    print(f"{write.__name__}, {rows:,} rows in {size} MB: {cost}", flush=True)
    return cost


def main():
    is_within_limit = True
    for name in sys.argv[1:] or FORMATS:
        small, large = (measure(FORMATS[name], rows) for rows in SIZES)
        print(
            f"  ten times the rows take {large.cpu_seconds / small.cpu_seconds:.1f} times the CPU"
        )
        is_within_limit &= large.megabytes < MOST_MEGABYTES
    sys.exit(not is_within_limit)


if __name__ == "__main__":
    main()
