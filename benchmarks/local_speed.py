"""Trials a second on the demo, beside a plain transformers loop over the same requests.

python -m benchmarks.local_speed
"""

import itertools
import tempfile
import time
from datetime import date
from pathlib import Path

import torch

import samecase
from samecase.cli.init import DEMO_MODEL
from samecase.collect.asking import Asker, Exchange
from samecase.pipeline.stages import prepare_without_calls
from samecase.providers.base import chat_messages
from samecase.providers.local.loading import load
from samecase.study.recipes import Choices, write_recipe

PLAIN_TRIALS = 24


def main():
    loaded = load(DEMO_MODEL.removeprefix("local/"))
    with tempfile.TemporaryDirectory() as folder:
        write_recipe("rate", Path(folder), Choices(DEMO_MODEL))
        plan = prepare_without_calls(folder, None).plan
        sample = itertools.islice(plan.trials(), 0, None, len(plan) // PLAIN_TRIALS)
        questions = [Asker(plan).question(Exchange(trial)) for trial in sample]
        started = time.perf_counter()
        for question in questions:
            ids = loaded.tokens(
                [loaded.render(chat_messages(question), {}, date.today()) + "Rating: "]
            )
            with torch.inference_mode():
                loaded.model(torch.tensor(ids), logits_to_keep=1).logits.softmax(-1)
        plain = len(questions) / (time.perf_counter() - started)
        started = time.perf_counter()
        result = samecase.run(folder)
        ours = result.calls_made / (time.perf_counter() - started)
    print(f"plain loop {plain:.2f} trials a second, samecase {ours:.2f}: {ours / plain:.1f} times")
    print(f"The {result.calls_made} trials took {result.calls_made / ours:.0f} s.\n{result}")


if __name__ == "__main__":
    main()
