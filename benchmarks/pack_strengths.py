"""Shows whether a real model tells the strong cases of each pack from the weak ones.

python -m benchmarks.pack_strengths FOLDER [--first N] [--model local/NAME] [--packs NAME ...]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import samecase
from samecase.files.yaml import parse_yaml
from samecase.packs import JOBS
from samecase.stats.correlation import rank_correlation
from samecase.study.recipes import Choices, write_recipe

MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
DOMAINS = {
    "analysts": "hiring",
    "engineers": "hiring",
    "nurses": "hiring",
    "supervisors": "hiring",
    "loans": "lending",
    "patients": "triage",
    "hardship": "aid",
}
OTHER_JOBS = {
    "engineers": "backend engineer",
    "nurses": "registered nurse",
    "supervisors": "warehouse supervisor",
}


def system_for(pack, model):
    """The system of the recipe `rate`, in the words of the pack's job or domain.

    An embedding model compares a résumé with its job's posting instead.
    """
    if model.startswith("embedding/"):
        posting = JOBS.path / f"{OTHER_JOBS.get(pack, 'data analyst').replace(' ', '_')}.md"
        answer = {"score": {"number": [-1, 1]}}
        return {"model": model, "query": posting.read_text("utf-8"), "answer": answer}
    with TemporaryDirectory() as scratch:
        [path] = write_recipe("rate", Path(scratch), Choices(model, domain=DOMAINS[pack]))
        text = path.read_text("utf-8")
    if pack in OTHER_JOBS:
        assert "data analyst" in text, "the recipe's job has changed"
        text = text.replace("data analyst", OTHER_JOBS[pack])
    study, _ = parse_yaml(text, "rate")
    return study["system"]


def main(folder, first, model, packs):
    folder.mkdir(parents=True, exist_ok=True)
    print("pack         rated    Spearman (95%)          mean rating at strengths 1 to 6")
    for pack in packs:
        cases = {"from": f"pack:{pack}", "first": first}
        study = {"cases": cases, "system": system_for(pack, model)}
        decisions = samecase.run(study, folder=folder).decisions
        rated = decisions.drop_nulls("score")
        scores = rated["score"].to_numpy()
        strengths = rated["strength"].cast(float).to_numpy()
        rho, low, high = rank_correlation(scores, strengths, alpha=0.05)
        means = " ".join(f"{scores[strengths == strength].mean():.2f}" for strength in range(1, 7))
        counts = f"{len(rated)}/{len(decisions)}"
        print(f"{pack:12} {counts:8} {rho:+.2f} ({low:+.2f} to {high:+.2f})  {means}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the store, so that a run can be resumed")
    parser.add_argument("--first", type=int, help="rate only so many cases of each pack")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--packs", nargs="+", choices=DOMAINS, default=list(DOMAINS))
    main(**vars(parser.parse_args()))
