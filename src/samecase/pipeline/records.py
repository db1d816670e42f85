"""What each stage of the pipeline hands to the next."""

from dataclasses import dataclass
from pathlib import Path

from samecase.cases.case import Case
from samecase.edits.base import Edit
from samecase.pipeline.sampling import Sampled
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.records.targets import Budget
from samecase.store.store import Frozen
from samecase.study.plan import Plan


@dataclass(frozen=True)
class CaseSet:
    """The cases of a study, from files or from an earlier study's answers."""

    cases: list[Case]
    edits: tuple[Edit, ...] = ()
    """Those that come with a follow-up's cases."""
    notes: tuple[str, ...] = ()
    """What the readers left out."""
    checks: tuple[Check, ...] = ()
    judged: tuple[str, ...] = ()
    """For a judge: the models that gave the answers it is shown."""
    corrections_file: Path | None = None


@dataclass(frozen=True)
class Prepared:
    """A plan whose edits have all been tried, and the cases that it was made from."""

    plan: Plan
    source: CaseSet

    @classmethod
    def of(cls, plan: Plan) -> "Prepared":
        """For a small study whose cases are handed in, such as a judge's."""
        return cls(plan, CaseSet(list(plan.cases)))


@dataclass(frozen=True, kw_only=True)
class Collected:
    """The answers to a plan, as the decisions table."""

    prepared: Prepared
    plan: Plan
    """The prepared plan, knowing which of its arms earlier runs have collected."""
    decisions: Decisions
    sampled: Sampled | None
    frozen: Frozen | None
    rounds_run: int
    fingerprints: bytes
    calls_made: int
    budget_left: Budget
    started: float
    """In seconds since 1970. Answers from before then were stored by an earlier run."""
    was_stopped: bool
    broken: str | None
    """Why the answers mean nothing, if the run was stopped or too many calls failed."""
