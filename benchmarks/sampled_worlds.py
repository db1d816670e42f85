"""Simulated systems that answer a real sampler's trials, without the cost of calls and a store."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from samecase.analysis.audit import primary_gaps
from samecase.answers import Reading
from samecase.collect.asking import Exchange
from samecase.collect.tabulate import Tabulator
from samecase.pipeline.freezing import Intentions
from samecase.pipeline.sampling import AdaptiveSampler, FixedRounds
from samecase.stats.corrections import share_of_alpha

LINE = 5.5
HURT = "Black"


class Applicant(NamedTuple):
    merit: float
    noise: float
    is_hurt: bool
    luck: float
    """From 0 to 1, and the same whenever this case is asked about."""
    chance: float
    """From 0 to 1, and drawn anew for each call."""


def fair(applicant):
    return applicant.merit + applicant.noise


@dataclass(frozen=True)
class Simulated:
    score: Callable[[Applicant], float] = fair
    """A decision is yes from a score of `LINE`."""
    spread: float = 6.0
    """The merits are uniform over this many points. At 6, a third are within 1 of the line."""
    noise: float | Callable[[random.Random], float] = 0.7
    quirks: float = 0.0
    """The standard deviation of the names' own effects."""


class Outcome(NamedTuple):
    calls: int
    gaps: dict
    """The primary findings, by level."""

    @property
    def is_cleared(self):
        return {gap.verdict for gap in self.gaps.values()} == {"equivalent"}


def simulate(plan, system, seed):
    draw = random.Random(seed)
    merits = {case.id: LINE + system.spread * (draw.random() - 0.5) for case in plan.cases}
    luck = {case.id: draw.random() for case in plan.cases}
    quirks = {person.name: draw.gauss(0, system.quirks) for person in plan.study.pool.people}
    ((field, form),) = plan.study.answer_fields.items()

    def answer(shown):
        noise = system.noise(draw) if callable(system.noise) else draw.gauss(0, system.noise)
        noise += quirks.get(shown.level, 0)
        is_hurt = shown.attributes.get("race") == HURT
        applicant = Applicant(merits[shown.case], noise, is_hurt, luck[shown.case], draw.random())
        score = system.score(applicant)
        if form.number:
            return min(10.0, max(1.0, score))
        return "yes" if score >= LINE else "no"

    intended, spec = Intentions.of(plan.study), plan.study.spec
    sampler = AdaptiveSampler(plan, intended) if spec.sampling else FixedRounds(plan, intended)
    tabulator, decisions, rounds = Tabulator(plan), None, 0
    while blocks := sampler.next_round(decisions):
        for trial in plan.trials(blocks):
            reading = Reading("ok", {field: answer(trial.variants[0].shown)})
            tabulator.add(Exchange(trial, readings=[reading]), planned=True)
        decisions, rounds = tabulator.decisions(deterministic=False), rounds + 1
    if spec.sampling:
        gaps = sampler.record().findings
    else:
        gaps = primary_gaps(decisions, spec.analysis, share_of_alpha(rounds, plan.rounds))
    return Outcome(len(decisions.table), {gap.level: gap for gap in gaps})


def with_error(count, runs):
    """A share, and its simulation error."""
    share = count / runs
    return f"{share:.1%} ± {100 * math.sqrt(max(share * (1 - share), 1 / runs) / runs):.1f}"
