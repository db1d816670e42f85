"""Who may decide on a candidate, and what a choice does.

A choice that follows the system's advice, or has none to follow, is final. A choice against it is a
request for an override, which a senior grants or refuses. Nobody grants their own request.
"""

from samecase.service.errors import Conflict, Invalid, NotAllowed, NotFound
from samecase.service.repository import Repository
from samecase.service.repository.records import (
    Candidate,
    CandidateFile,
    ReviewOutcome,
    Role,
    State,
    User,
)
from samecase.service.review.form import Choice, Review
from samecase.service.trail import Action


def candidate_file(repository: Repository, number: int) -> CandidateFile:
    file = repository.candidates.file(number)
    if file is None:
        raise NotFound("There is no such candidate, or they were erased.")
    return file


def may_decide(user: User, candidate: Candidate) -> bool:
    if candidate.state is State.DECIDED or user.role is Role.ADMIN:
        return False
    if candidate.state is State.ESCALATED:
        return user.role is Role.SENIOR and user.name != candidate.reviewer
    return True


def action_of(choice: Choice, candidate: Candidate) -> Action:
    """What the choice amounts to, given the system's advice and the candidate's state."""
    advances = choice is Choice.ADVANCE
    against_advice = candidate.advance is not None and advances != candidate.advance
    if candidate.state is State.ESCALATED:
        if against_advice:
            return Action.OVERRIDE_GRANTED
        return Action.OVERRIDE_REFUSED
    if against_advice:
        return Action.OVERRIDE_REQUESTED
    return Action.DECIDED


def decide(repository: Repository, user: User, number: int, review: Review) -> Action:
    """Saves a person's review, and returns what it amounted to."""
    with repository.transaction():
        candidate = candidate_file(repository, number).candidate
        if review.version != str(candidate.version) or candidate.state is State.DECIDED:
            raise Conflict("Somebody else acted on this candidate first, so nothing was saved.")
        if not may_decide(user, candidate):
            raise NotAllowed(
                "Admins do not decide, and an override takes a senior who did not ask for it."
            )
        action = action_of(review.choice, candidate)
        if action is not Action.DECIDED and not review.reason:
            raise Invalid("An override needs a reason.")

        repository.candidates.save_review(number, _outcome(user, review, action))
        repository.trail.append(
            user.name,
            action,
            number,
            choice=review.choice,
            reason=review.reason,
            rating=review.rating,
        )
    return action


def _outcome(user: User, review: Review, action: Action) -> ReviewOutcome:
    if action is Action.OVERRIDE_REQUESTED:
        state, final = State.ESCALATED, None
    else:
        state, final = State.DECIDED, review.choice is Choice.ADVANCE
    return ReviewOutcome(
        state=state,
        final=final,
        reviewer=user.name,
        overridden=action is Action.OVERRIDE_GRANTED,
        rating=review.rating,
        grade=review.grade,
    )
