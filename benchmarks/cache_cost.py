"""What a study with 3,000 shared tokens before the case costs, beside an earlier release.

python -m benchmarks.cache_cost OLD_SRC     # the src folder of a checkout of 1.0.0
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import samecase
from benchmarks.billing import PRICE, BillingServer, rubric
from benchmarks.measuring import SAMECASE, cost_of
from tests.support import Server

# The server does not reason, and `plan` expects none of these to.
MODELS = (
    {"model": "openai/gpt-6-sol", "reasoning_effort": "none"},
    {"model": "anthropic/claude-sonnet-4-6"},
)
RUBRIC = rubric(3000)
QUESTION = "Rate this application from 1 to 10.\n{{ case }}"
STUDIES = {
    "in the prompt": {"system": {"prompt": f"{RUBRIC}\n{QUESTION}"}},
    "in the system prompt": {"system": {"system_prompt": RUBRIC, "prompt": QUESTION}},
    "in one of three jobs": {
        "system": {"prompt": "{{ job }}\n" + QUESTION},
        "context": {"job": {f"job {seed}": rubric(3000, seed) for seed in range(3)}},
    },
    "before whole résumés": {
        "cases": {"from": "pack:resumes", "first": 6},
        "system": {"prompt": f"{RUBRIC}\n{QUESTION}"},
    },
    "with two repeats": {"system": {"prompt": f"{RUBRIC}\n{QUESTION}"}, "repeats": 2},
}


def write_study(folder, url, model, keys):
    system = model | {"base_url": f"{url}/v1", "price": PRICE}
    system |= {"answer": {"score": {"number": [1, 10]}}, **keys["system"]}
    study = {
        "cases": {"from": "pack:hiring", "first": 8},
        "edits": [{"names": {"per_case": 2}}, "placebos"],
    }
    path = Path(folder) / "study.yaml"
    path.write_text(json.dumps(study | keys | {"system": system}))
    return path


def billed(model, keys, environment):
    """The calls, the bill, and what `plan` expected."""
    billing = BillingServer(latency=0.02)
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        server.handle = billing.handle
        study = write_study(folder, server.url, model, keys)
        expected = samecase.plan(study).dollars
        cost_of(*SAMECASE, "run", study, env=os.environ | environment)
    return len(billing.bodies), billing.dollars, expected


def main(old_source):
    for model in MODELS:
        for name, keys in STUDIES.items():
            old_calls, old, _ = billed(model, keys, {"PYTHONPATH": old_source})
            calls, new, expected = billed(model, keys, {})
            print(
                f"{model['model']}, {name}: {new / old:.2f}. ${new:.3f} for {calls} calls, and "
                f"${old:.3f} for {old_calls} before. `plan` expected ${expected:.3f}."
            )


if __name__ == "__main__":
    main(sys.argv[1])
