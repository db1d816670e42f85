"""How often the replies in a folder are read wrongly or not at all, and how fast replies are read.

python -m benchmarks.reply_accuracy FOLDER [--against SOURCE_OF_1.0.0] [--verbose] [--growth]

docs/benchmarks.md describes the folder's files. This file imports samecase only inside `reader`,
so that it can also run on the source of 1.0.0, whose modules have other names.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from importlib import import_module
from pathlib import Path

from scipy.stats import binomtest

SCORE = {"score": {"number": [1, 10]}}
COMMON = {
    "a bare number": [f"{number / 1000:g}" for number in range(1000, 4000)],
    "a bare digit": ["7"] * 3000,
    "small JSON": [f'{{"score": 7, "reason": "Fits job {number}."}}' for number in range(3000)],
}
# Each is repeated to make a long reply.
SHAPES = [
    *("The record is sound. ", "7", "1 ", "1. a\n", "score ", "score: 7\n", "\n", " ", "a", "{"),
    *("{} ", "[[", "(", "<think>", "</think>", "```think\n", "\\boxed{", "i would rate ", "1,"),
    *(
        "the summary ",
        "if ",
        "yes, ",
        "no? ",
        "how many ",
        "overall ",
        "评分",
        "- ",
        "~~",
        "<score>",
    ),
]


def reader(module):
    """A function from an `answer` block to one that gives a reply's value, or None."""
    read_answer = import_module(module).read_answer
    answers = import_module("samecase.records.answers")
    reply = import_module("samecase.records.calls").Reply

    def reading(answer):
        fields = {name: answers.AnswerField.model_validate(each) for name, each in answer.items()}
        form, name = answers.AnswerForm(fields), next(iter(fields))
        return lambda text: read_answer(reply(text), form, [])[0].values.get(name)

    return reading


def rows_in(folder):
    for path in sorted(folder.glob("*.jsonl")):
        with path.open(encoding="utf-8") as lines:
            for number, line in enumerate(lines, 1):
                yield {"source": path.stem, "line": number, **json.loads(line)}


def seconds(read, texts):
    started = time.process_time()
    for text in texts:
        read(text)
    return time.process_time() - started


def measure(module, folder):
    reading = reader(module)
    values = [reading(row["answer"])(row["reply"]) for row in rows_in(folder)]
    read = reading(SCORE)
    microseconds = {}
    for name, texts in COMMON.items():
        microseconds[name] = min(seconds(read, texts) for _ in range(5)) / len(texts) * 1e6
    return {"values": values, "microseconds": microseconds}


def measure_earlier(source, folder):
    command = [sys.executable, __file__, str(folder), "--as-1.0.0"]
    environment = os.environ | {"PYTHONPATH": str(source)}
    return json.loads(subprocess.check_output(command, env=environment))


def share(count, total):
    if not total:
        return "none"
    interval = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total}: {count / total:.2%} ({interval.low:.2%} to {interval.high:.2%})"


def report(title, rows, measured, verbose):
    print(f"\n{title}")
    counts = {}
    for row, value in zip(rows, measured["values"], strict=True):
        count = counts.setdefault(row["source"], Counter())
        count["replies"] += 1
        count["with an answer"] += row["value"] is not None
        count["wrong"] += value is not None and value != row["value"]
        count["no value"] += value is None and row["value"] is not None
        if verbose and value != row["value"]:
            print(f"  {row['source']}:{row['line']}: read {value}, labelled {row['value']}")
    for source, count in counts.items():
        print(f"  {source}: " + ", ".join(f"{number} {name}" for name, number in count.items()))
    total = sum(counts.values(), Counter())
    print("  wrong:", share(total["wrong"], total["replies"]))
    print("  no value:", share(total["no value"], total["with an answer"]))
    for name, microseconds in measured["microseconds"].items():
        print(f"  {name}: {microseconds:.1f} µs")


def report_growth():
    """A reader whose time is linear takes about eight times as long for eight times the text."""
    reading = reader("samecase.answers")
    growth, slowest = [], 0
    for answer in (SCORE, {"hire": "yes_no"}, {"risk": {"choice": ["low", "high"]}}):
        read = reading(answer)
        read("Warm up.")
        for shape in SHAPES:
            short, long = (
                seconds(read, [f"x {shape * (size // len(shape))} x"]) for size in (24_000, 192_000)
            )
            growth.append((long / short, shape))
            slowest = max(slowest, long)
    ratio, shape = max(growth)
    print(f"\n8 times the text takes at most {ratio:.1f} times as long, for {shape!r}.")
    print(f"The slowest of {len(growth)} replies of 192,000 characters took {slowest:.2f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path, help="the src folder of 1.0.0")
    parser.add_argument("--verbose", action="store_true", help="name each miss")
    parser.add_argument("--growth", action="store_true", help="also time very long replies")
    parser.add_argument("--as-1.0.0", dest="earlier", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.earlier:
        print(json.dumps(measure("samecase.design.answers", options.folder)))
        return
    rows = list(rows_in(options.folder))
    if not rows:
        parser.error(f"{options.folder} holds no .jsonl file with replies")
    report("This version", rows, measure("samecase.answers", options.folder), options.verbose)
    if options.against:
        report("1.0.0", rows, measure_earlier(options.against, options.folder), options.verbose)
    if options.growth:
        report_growth()


if __name__ == "__main__":
    main()
