"""The records that go into the repository and come out of it. Times are Unix seconds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

DAY_SECONDS = 86_400


class Role(StrEnum):
    REVIEWER = "reviewer"
    SENIOR = "senior"
    ADMIN = "admin"


@dataclass(frozen=True)
class User:
    name: str
    role: Role


class State(StrEnum):
    """Where a candidate is in the review."""

    OPEN = "open"
    ESCALATED = "escalated"
    """Somebody has asked to override the system's advice, and a senior has to decide."""
    DECIDED = "decided"
    ERASED = "erased"


class View(StrEnum):
    """A part of the queue."""

    OPEN = "open"
    UNSCORED = "unscored"
    SAMPLE = "sample"
    ESCALATED = "escalated"
    DECIDED = "decided"


@dataclass(frozen=True)
class QueueFilter:
    view: View
    job: str = ""
    search: str = ""
    """Words to find in the id, the name, the job or the résumé."""


@dataclass(frozen=True, kw_only=True)
class NewCandidate:
    """A candidate with the system's decision, as it arrives."""

    id: str
    digest: str
    """A keyed hash of the whole request, which tells a retry from another record under this id."""
    time: float
    job: str
    name: str
    score: float | None
    advance: bool | None
    served_model: str | None
    sampled: bool


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A stored candidate, with the system's advice and what people have made of it."""

    number: int
    id: str
    time: float
    job: str
    name: str
    score: float | None
    advance: bool | None
    """The system's advice. It is None, like the score, if the system gave none."""
    sampled: bool
    """Whether the candidate was drawn into the random sample."""
    state: State
    version: int
    """Rises with each review, so that a form from before it can be refused."""
    final: bool | None
    """Whether people advanced the candidate. It is None until they have decided."""
    reviewer: str | None
    """Who acted last."""
    rating: float | None
    """A reviewer's own score."""
    grade: float | None
    """How well the rationale keeps to the rubric, from 1 to 5."""
    overridden: bool
    hired: bool | None


@dataclass(frozen=True)
class Documents:
    resume: str
    rationale: str
    rubric: dict[str, float]


@dataclass(frozen=True)
class CandidateFile:
    """A candidate together with the long texts."""

    candidate: Candidate
    documents: Documents


@dataclass(frozen=True, kw_only=True)
class ReviewOutcome:
    """What a review changes. A rating or a grade of None leaves the earlier one in place."""

    state: State
    final: bool | None
    reviewer: str
    overridden: bool
    rating: float | None
    grade: float | None


@dataclass(frozen=True)
class MonitorStatus:
    stop_reason: str | None
    """Why scoring is stopped, or None if it is not."""
    stop_announced: bool
    """False while the webhook has yet to hear of the stop."""
    looked_at: float
    cleared_at: float
    watching_after: int
    """The last candidate before the latest stop was cleared. Only later ones are monitored."""


@dataclass(frozen=True, kw_only=True)
class CanaryRun:
    time: float
    drift: float | None = None
    """The worst group's drift, as a share of the score's range, between `low` and `high`."""
    low: float | None = None
    high: float | None = None
    breach: str | None = None
    """The reason to stop scoring, if the run found one."""
    problem: str | None = None
    """Why the study could not be run or judged."""


# These come by the thousand, and a named tuple is the cheapest record to make.


class Signature(NamedTuple):
    number: int
    vector: bytes


class DecisionColumns(NamedTuple):
    """What the monitor reads of the candidates. Each list has an entry for each, in one order."""

    numbers: list[int]
    times: list[float]
    jobs: list[str]
    scores: list[float | None]
    advanced: list[int | None]
    """The system's advice as 1 or 0. It is None, like the score, if the system gave none."""
    qualified: list[int | None]
    """How people judged them. It is None outside the random sample, and until they are judged."""


class GroupMembers(NamedTuple):
    attribute: str
    group: str
    numbers: list[int]
