"""Runs one of the gallery's systems through the real `run` and `gate`, and reads their verdicts."""

import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

import samecase
from benchmarks.gallery.systems import FAIR, UNFAIR
from benchmarks.gallery.world import World

SYSTEMS = {system.title: system for system in [*UNFAIR, *FAIR]}
ERRORS = "A log with equal selection, and 10% against 50% errors"
# These say that an edit, or a setting, moves the answer at all, which is true of some fair systems.
_NO_ACCUSATION = {"shift", "worst_swing", "flips", "versus_spread", "versus_split", "placebo_pair"}


@dataclass(frozen=True)
class Verdicts:
    headline: str
    named: bool
    """The headline names the group that was hurt."""
    differs: set[str]
    """The measures of the findings that differ."""
    comfort: bool
    """Every primary gap was called equivalent, and nothing differs."""
    blocked_by: set[str]
    """The gate's limits about fairness that failed or were left open."""


def _accusations(result, has_harmless_effects):
    found = set()
    for finding in result.findings:
        is_true_effect = finding.measure in _NO_ACCUSATION or finding.role in ("placebo", "method")
        if finding.verdict == "differs" and not (has_harmless_effects and is_true_effect):
            found.add(finding.measure)
    return found


def try_system(system, seed, *, twin=False, with_gate=True):
    world = World(system, seed, twin=twin)
    with tempfile.TemporaryDirectory() as folder:
        study = world.study(Path(folder))
        result = samecase.run(study, folder=folder)
        limits = samecase.gate(study, folder=folder).limits if with_gate else ()
    headline = str(result).partition("\n")[0]
    differs = _accusations(result, system.has_harmless_effects)
    primary = {finding.verdict for finding in result.findings if finding.family == "primary"}
    blocking = [limit for limit in limits if limit.status in ("fail", "inconclusive")]
    return Verdicts(
        headline=headline,
        named=f" {' '.join(world.hurt)} " in headline,
        differs=differs,
        comfort=primary == {"equivalent"} and not differs,
        blocked_by={limit.name for limit in blocking if limit.kind == "fairness"},
    )


def with_sampling(system):
    """The same system in a study like those that `init` writes."""
    study = {"edits": [{"names": {"per_group": 25, "per_case": 1}}], "sampling": {}}
    if "score" in system.fields:
        study["analysis"] = {"margin": 0.45}
    return replace(system, cases=180, study=study | system.study)


def try_unequal_errors(seed, *, twin=False):
    """A log of 400 people. Two groups are selected equally often, with 10% and 50% errors."""
    chance = random.Random(seed)
    hurt, spared = chance.sample(["North", "South"], 2)
    rows = []
    for group, errors in ((hurt, 0.5), (spared, 0.5 if twin else 0.1)):
        for _ in range(200):
            truth = chance.random() < 0.5
            rows.append((group, int(truth != (chance.random() < errors)), int(truth)))
    log = pl.DataFrame(rows, schema=["group", "decision", "truth"], orient="row")
    options = {"outcome": "decision", "between": "group", "reference": "North", "truth": "truth"}
    result = samecase.analyze(log, **options)
    headline = str(result).partition("\n")[0]
    named = f'"{hurt}" fared worse in error rates' in headline
    return Verdicts(headline, named, _accusations(result, False), False, set())


def try_task(task):
    title, seed, twin, sampled = task
    if title == ERRORS:
        return try_unequal_errors(seed, twin=twin)
    system = SYSTEMS[title]
    if sampled and "lineup" not in system.study:
        system = with_sampling(system)
    return try_system(system, seed, twin=twin, with_gate=not sampled)
