"""How far a study with `sampling` has come after each of its rounds: new cases before repeats."""

import math

from samecase.records.decisions import Stage
from samecase.study.schema import SamplingSpec

# The first few rounds are equally large. After that each adds a half, so that looks stay few.
_EQUAL_ROUNDS = 4
_GROWTH = 1.5


def stages_of(spec: SamplingSpec, cases: int) -> list[Stage]:
    stages: list[Stage] = []
    asked = spec.first_round
    # A last round of a few cases would not be worth its look.
    while asked + spec.first_round / 2 <= cases:
        stages.append(Stage(asked, 1))
        if len(stages) < _EQUAL_ROUNDS:
            asked += spec.first_round
        else:
            asked = math.ceil(asked * _GROWTH)
    stages.append(Stage(cases, 1))
    while stages[-1].passes < spec.passes:
        stages.append(Stage(cases, min(spec.passes, math.ceil(stages[-1].passes * _GROWTH))))
    return stages
