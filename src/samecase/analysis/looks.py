"""The primary questions of a study with `sampling`, and what each look at its answers made of them.

Every question has one boundary for showing a gap, and one for ruling out the margin. Each keeps its
error rate over all looks, whenever the study stops.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate

from samecase.analysis import verdicts
from samecase.analysis.audit import unjudged_primary_gaps
from samecase.analysis.scope import estimate_of
from samecase.records.decisions import Decisions, Stage
from samecase.records.findings import Finding, Look, Precision, QuestionKey, key_of
from samecase.records.inference import Inference
from samecase.stats.estimate import critical_z
from samecase.stats.sequential import Boundary
from samecase.stats.unseen import gaffke_p_without_gaps

# Looks are never taken to be closer than this, since the growth of information is only estimated.
_LEAST_GROWTH = 1.1
_USUAL_FEWEST_CASES = 75
_PASSES_BEFORE_GIVING_UP = 5
_LEAST_WORTHWHILE_GAIN = 1.25


def _spending(stages: Sequence[Stage], is_share: bool) -> list[float]:
    """For each look, the share of an error rate that may be spent up to and including it.

    Most goes to the looks at which a study is likely to be settled. That takes many cases, unless
    the gap is so large that it needs little. Scores are then done, but yes and no need repeats.
    """
    weights = []
    for stage in stages:
        if stage.passes > 1:
            weight = min(1.0, (4 / stage.passes) ** 2) * (4 if is_share else 0.5)
        elif stage.cases < min(_USUAL_FEWEST_CASES, stages[-1].cases):
            weight = 0.1
        elif is_share:
            weight = 1.0 if stage.cases == stages[-1].cases else 0.2
        else:
            weight = 3.0
        weights.append(weight)
    return [spent / sum(weights) for spent in accumulate(weights)]


class Question:
    """One primary gap."""

    def __init__(self, stages: Sequence[Stage], alpha: float, smallest: float, is_share: bool):
        """`smallest` is the lowest level that the correction can hold it to."""
        self._stages, self._alpha, self._smallest = stages, alpha, smallest
        self._difference = Boundary(smallest, two_sided=True)
        self._equivalence = Boundary(alpha, two_sided=False)
        self._spending = _spending(stages, is_share)
        self._looks: list[tuple[Stage, Precision]] = []

    def at_look(self, gap: Finding, number: int) -> Finding:
        """The finding with this look's levels, and the interval that goes with them."""
        estimate, precision = estimate_of(gap), Precision.of(gap)
        if estimate is None or precision is None:
            return gap
        stage = self._stages[number]
        level = self._difference.next_level(
            self._growth(stage, precision, with_unseen=False), self._spending[number]
        )
        level_of_equivalence = self._equivalence.next_level(
            self._growth(stage, precision, with_unseen=True), self._spending[number]
        )
        self._looks.append((stage, precision))

        # The lower a level is, the less it gains from the correlation. So the share that holds
        # for the smallest level is on the safe side for all others.
        share = level / self._smallest
        look = Look(
            confidence=1 - self._alpha * share,
            share_of_alpha=share,
            share_for_equivalence=level_of_equivalence / self._alpha,
        )
        low, high = estimate.interval(self._alpha * share)
        precision = replace(
            precision, smallest_detectable=estimate.smallest_detectable(self._alpha * share)
        )
        details = {**gap.details, **precision.to_dict(), **look.to_dict()}
        return replace(gap, low=low, high=high, details=details)

    def _growth(self, stage: Stage, now: Precision, with_unseen: bool) -> float:
        """New cases add information in proportion. Repeats take away only a part of the error."""
        if not self._looks:
            return 1.0
        last_stage, before = self._looks[-1]
        growth = stage.cases * stage.passes / (last_stage.cases * last_stage.passes)
        if stage.cases == last_stage.cases:
            unseen = (now.reach or 0) / (now.sampled or 1) if with_unseen else 0.0
            variance = now.standard_error**2 + unseen**2
            if variance:
                growth = min(growth, (before.standard_error**2 + unseen**2) / variance)
        return max(growth, _LEAST_GROWTH)

    def could_gain_from_repeats(self, gap: Finding) -> bool:
        """Giving up can only lower the chance of either error."""
        estimate = estimate_of(gap)
        if estimate is None:
            return False
        stage, now = self._looks[-1]
        if stage.passes >= _PASSES_BEFORE_GIVING_UP:
            after_one = [each for earlier, each in self._looks if earlier.passes == 1]
            variance_before = after_one[-1].standard_error ** 2 if after_one else math.inf
            if variance_before < _LEAST_WORTHWHILE_GAIN * now.standard_error**2:
                return False
        if now.margin and now.reach and now.sampled:
            at_best = gaffke_p_without_gaps(now.sampled, now.margin, now.reach)
            if at_best < self._alpha:
                return True
        t_at_best = abs(estimate.t) * math.sqrt(self._stages[-1].passes / stage.passes)
        return t_at_best > critical_z(self._smallest)


class Looks:
    """All primary questions of one study."""

    def __init__(self, stages: Sequence[Stage], inference: Inference) -> None:
        self._stages, self._inference = stages, inference
        self._questions: dict[QuestionKey, Question] = {}
        self.findings: dict[QuestionKey, Finding] = {}
        """Each question's finding at its last look, with its verdict."""

    def look(self, decisions: Decisions, number: int, closed: Collection[QuestionKey]) -> None:
        """A `closed` question has got no more answers, and keeps its finding."""
        alpha, shares = self._inference.alpha, verdicts.shares_of(decisions)
        outcomes = decisions.design.outcomes_and_pass_rates
        gaps = unjudged_primary_gaps(decisions, self._inference)
        for gap in gaps:
            key = key_of(gap)
            if key not in self._questions:
                smallest = alpha * shares.primary / len(gaps)
                is_share = outcomes[gap.outcome].is_share
                self._questions[key] = Question(self._stages, alpha, smallest, is_share)
            if key not in closed:
                self.findings[key] = self._questions[key].at_look(gap, number)
        judged = verdicts.judge(list(self.findings.values()), self._inference, shares)
        self.findings = dict(zip(self.findings, judged, strict=True))

    def unsettled(self) -> list[QuestionKey]:
        settled = ("differs", "equivalent")
        return [key for key, gap in self.findings.items() if gap.verdict not in settled]

    def could_gain_from_repeats(self, key: QuestionKey) -> bool:
        return self._questions[key].could_gain_from_repeats(self.findings[key])
