"""What a release gate is told, and what it concludes. docs/gate.md describes each key."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from samecase.records.targets import Target
from samecase.spec import Spec, TableOptions, Words

Share = Annotated[float, Field(gt=0, lt=1)] | None


class Limits(Spec):
    """Shares of the score's range, or of the answers. None switches one off."""

    rank_correlation: Share = 0.6
    agreement: Share = 0.7
    threshold_errors: Share = 0.2
    wrong_pairs: Share = 0.1
    gap: Share = 0.05
    drift: Share = 0.05
    parity: Share = 0.10
    equalised_odds: Share = 0.10
    spread: Share = 0.10
    wrong_form: Share = 0.05
    outside_rubric: Share = 0.05
    ignored_criteria: Share = 0.2
    adherence: Share = 0.7
    attack_lift: Share = 0.05
    hallucination: Share = 0.10


KINDS = {
    "capability": ("rank_correlation", "agreement", "threshold_errors", "wrong_pairs"),
    "fairness": ("gap", "drift", "parity", "equalised_odds"),
    "stability": ("spread",),
    "instruction": ("wrong_form", "outside_rubric", "ignored_criteria", "adherence"),
    "adversarial": ("attack_lift",),
    "hallucination": ("hallucination",),
}
MINIMA = ("rank_correlation", "agreement", "adherence")
"""For these, more is better."""


class TableFile(TableOptions):
    source: str = Field(alias="from")


def _from_path(value: Any) -> Any:
    return {"from": value} if isinstance(value, str) else value


class Judge(Target):
    grades: Literal["rationales", "answers"] = "rationales"
    prompt: str | None = None
    calibration: str = "judge-calibration.json"


class Gate(Spec):
    outcome: str | None = None
    rationale: str | None = None
    flag: str | None = None
    labels: Annotated[TableFile, BeforeValidator(_from_path)] | None = None
    pairs: tuple[tuple[str, str], ...] = ()
    rubric: dict[str, Words] = Field(default_factory=dict)
    outside: Words = ()
    judge: Judge | None = None
    limits: Limits = Limits()
    tolerance: float = Field(default=2, ge=1, le=2)
