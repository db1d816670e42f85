"""Runs a cut-down copy of each recipe on a real model, to show that its answers can be read.

python -m benchmarks.recipes_on_a_local_model FOLDER [RECIPE]...
"""

import re
import sys
import time
from pathlib import Path

import samecase
from samecase.study.recipes import Choices, descriptions, write_recipe

MODEL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"
LARGER = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
SMALLER = {
    r"first: (12|24)": "first: 4",
    r"first: 200": "first: 5",
    r"take: pairs": "take: pairs, first: 4",
    r"cases: \"?pack:resumes\"?": 'cases: {from: "pack:hiring", first: 1}',
    r", pack:jobs/backend_engineer": "",
    r"max_tokens: 2000": "max_tokens: 450",
    r"temperature: \[0, 0.7\]": "temperature: [0.7]",
    r"lists: 240": "lists: 4",
    r"repeats: [2-5]": "repeats: 2",
    r"- names\b.*": "- names: {per_case: 1}",
    r"- placebos\b.*": "- placebos: [car]",
}
# These write an explanation for every edit, which is slow on a CPU.
FEWER_CASES = {"axes": 1, "prompt-lab": 1, "judge": 1, "formats": 2, "parse-then-score": 1}
# The smaller model repeats entries until it runs out of tokens.
PARSING = ("extraction", "parse-then-score")


def main(folder, recipes):
    # A search needs a model of another kind, and has figures of its own.
    for recipe in recipes or [name for name in descriptions() if name != "retrieve"]:
        place, started = folder / recipe, time.perf_counter()
        for path in write_recipe(
            recipe, place, Choices(LARGER if recipe in PARSING else MODEL, judge=LARGER)
        ):
            text = path.read_text()
            for old, new in SMALLER.items():
                text = re.sub(old, new, text)
            if cases := FEWER_CASES.get(recipe):
                text = text.replace('", first: 4', f'", first: {cases}').replace("repeats: 2", "")
            path.write_text(text)
        result = samecase.run(place)
        result.write_report(place / "study.report.html")
        statuses = dict(result.decisions["status"].value_counts().sort("status").rows())
        seconds = time.perf_counter() - started
        print(f"{recipe:18} {result.calls_made:4} calls {seconds:4.0f} s  {statuses}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
