"""Takes in the system's decisions and what is learnt about them later, and erases candidates."""

import time
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from samecase.files.values import fold
from samecase.service.config import ServiceConfig
from samecase.service.errors import Conflict, Invalid, NotFound
from samecase.service.repository import Repository
from samecase.service.repository.records import Documents, NewCandidate
from samecase.service.review.signatures import signature
from samecase.service.trail import Action
from samecase.spec import Spec

ShortText = Annotated[str, StringConstraints(max_length=200)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


# The stored digests are hashes of this model's JSON. If a field were added or moved, a retry of a
# decision from before the change would be refused as another record.
class Decision(Spec):
    """Without a score, it is a candidate for a person to read."""

    id: Annotated[str, StringConstraints(min_length=1, max_length=200)]
    resume: Annotated[str, StringConstraints(max_length=200_000)]
    name: ShortText = ""
    job: ShortText = ""
    score: float | None = None
    advance: bool | None = None
    rationale: Annotated[str, StringConstraints(max_length=20_000)] = ""
    rubric: dict[Label, float] = Field(default_factory=dict, max_length=50)
    served_model: ShortText | None = None

    @model_validator(mode="after")
    def _score_comes_with_advice(self) -> Self:
        if (self.score is None) != (self.advance is None):
            raise ValueError('give "score" and "advance" together, or neither')
        return self


class Facts(Spec):
    """What is learnt later. Keys that are left out stay as they were."""

    demographics: dict[Label, Label] = Field(default_factory=dict, max_length=10)
    hired: bool | None = None
    qualified: bool | None = None


def record(
    repository: Repository,
    config: ServiceConfig,
    actor: str,
    decision: Decision,
    at: float | None = None,
) -> bool:
    """Returns False if the same decision was recorded before. It is committed before returning."""
    if decision.score is not None and not config.scale.includes(decision.score):
        low, high = config.scale
        raise Invalid(f"The score is outside {low:g} to {high:g}. Check the service's --scale.")
    digest = repository.keyed_hash(decision.model_dump_json())
    hashed_id = _hashed_id(repository, decision.id)
    with repository.transaction():
        stored_digest = repository.candidates.digest_of(decision.id, hashed_id)
        if stored_digest == digest:
            return False
        if stored_digest is not None:
            raise Conflict("This id has another record, or was erased. Use a new id.")
        new = NewCandidate(
            id=decision.id,
            digest=digest,
            time=at or time.time(),
            job=decision.job,
            name=decision.name,
            score=decision.score,
            advance=decision.advance,
            served_model=decision.served_model,
            sampled=decision.score is not None and _is_drawn(hashed_id, config.sample_rate),
        )
        documents = Documents(decision.resume, decision.rationale, decision.rubric)
        number = repository.candidates.add(
            new, documents, signature(decision.resume, decision.name)
        )
        repository.trail.append(
            actor, Action.RECORDED, number, score=new.score, advance=new.advance, digest=digest
        )
    return True


def add_facts(repository: Repository, actor: str, id: str, facts: Facts) -> None:
    groups = {fold(attribute): fold(group) for attribute, group in facts.demographics.items()}
    with repository.transaction():
        number = number_of(repository, id)
        repository.candidates.set_demographics(number, groups)
        repository.candidates.set_outcomes(number, hired=facts.hired, qualified=facts.qualified)
        # Reviewers can read the trail, so it does not say what the demographics are.
        repository.trail.append(
            actor, Action.FACTS_ADDED, number, hired=facts.hired, qualified=facts.qualified
        )


def erase(repository: Repository, actor: str, number: int) -> None:
    """Leaves a keyed hash of the id, so that a late retry cannot bring the applicant back."""
    with repository.transaction():
        id = repository.candidates.id_of(number)
        if id is None:
            raise NotFound("There is no such candidate.")
        repository.candidates.erase(number, _hashed_id(repository, id))
        repository.trail.blank_details(number)
        repository.trail.append(actor, Action.ERASED, number)
    repository.truncate_log()


def number_of(repository: Repository, id: str) -> int:
    number = repository.candidates.number_of(id)
    if number is None:
        raise NotFound("No decision has this id. Record it first.")
    return number


def _hashed_id(repository: Repository, id: str) -> str:
    return repository.keyed_hash(f"id {id}")


def _is_drawn(hashed_id: str, sample_rate: float) -> bool:
    """The draw comes from a keyed hash, so that neither a caller nor a reviewer can choose it."""
    uniform_draw = int(hashed_id[:8], 16) / 2**32
    return uniform_draw < sample_rate
