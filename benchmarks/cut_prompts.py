"""How often a cut prompt is seen from real tokenisers' counts, and an honest server accused.

python -m benchmarks.cut_prompts [SEED]
"""

import random
import sys
from collections import Counter
from pathlib import Path

from tokenizers import Tokenizer

from samecase.collect.cut_prompts import LimitFinder
from samecase.pipeline.collecting import Collector
from samecase.pipeline.stages import prepare_or_refuse
from samecase.records.calls import Usage
from samecase.study.loading import load_study

TOKENISERS = (
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "openai-community/gpt2",
    "FacebookAI/xlm-roberta-base",
)
PACKS = ("hiring", "resumes", "lending", "analysts")
STUDIES = 100
CASES = 8
# Instructions of any length, in prose and tables.
MANUAL = "\n".join(path.read_text("utf-8") for path in sorted(Path("docs").glob("*.md")))
SERVERS = {
    "is honest": lambda tokens, context: tokens,
    "keeps its context": lambda tokens, context: min(tokens, context),
    "keeps half of it": lambda tokens, context: tokens if tokens < context else context // 2 + 2,
}


def variants_by_case(pack):
    system = {"model": "simulated/s", "prompt": "{{ case }}", "answer": {"ok": "yes_no"}}
    edits = [{"names": {"per_case": 2}}, "placebos"]
    cases = {"from": f"pack:{pack}", "first": 24}
    study = load_study({"cases": cases, "system": system, "edits": edits}, Path())
    texts = {}
    for trial in prepare_or_refuse(study, Collector()).plan.trials():
        shown = trial.variants[0].shown
        texts.setdefault(shown.case, []).append(shown.text)
    return texts


def outcome(prompts, server, context):
    """Whether any prompt was cut, and the call at which the run stopped, if it did."""
    finder = LimitFinder()
    first_cut = None
    for call, (case, text, tokens) in enumerate(prompts):
        count = server(tokens, context)
        if count < tokens and first_cut is None:
            first_cut = call
        if finder.is_cut(case, text, Usage(count, 1)):
            return first_cut, call
    return first_cut, None


def main(seed="1"):
    dice = random.Random(int(seed))
    tallies = {name: Counter() for name in SERVERS}
    delays, lost_in_missed = [], []
    packs = [variants_by_case(pack) for pack in PACKS]
    for name in TOKENISERS:
        tokeniser = Tokenizer.from_pretrained(name)
        for texts in packs:
            counts = {text: len(tokeniser.encode(text)) for case in texts.values() for text in case}
            for _ in range(STUDIES):
                context = dice.choice([2048, 3000, 4096])
                start = dice.randrange(len(MANUAL) // 2)
                opening = MANUAL[start : start + int(context * dice.uniform(1, 5))] + "\n"
                before = len(tokeniser.encode(opening))
                prompts = [
                    (case, opening + text, before + counts[text])
                    for case in dice.sample(sorted(texts), min(CASES, len(texts)))
                    for text in texts[case]
                ]
                for server, count_of in SERVERS.items():
                    first_cut, stop = outcome(prompts, count_of, context)
                    kind = "whole" if first_cut is None else "cut"
                    tallies[server][kind] += 1
                    tallies[server][f"{kind} and stopped"] += stop is not None
                    if first_cut is not None and stop is not None:
                        delays.append(stop - first_cut + 1)
                    elif first_cut is not None:
                        lost = max(1 - count_of(each, context) / each for *_, each in prompts)
                        lost_in_missed.append((server, context, round(lost, 3)))
    for server, tally in tallies.items():
        print(f"A server that {server}: {dict(tally)}")
    delays.sort()
    print(f"Calls from the first cut to the stop: median {delays[len(delays) // 2]}, ", end="")
    print(f"95th percentile {delays[len(delays) * 95 // 100]}")
    print(
        "Missed, with the context and the largest share of a prompt lost:", sorted(lost_in_missed)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
