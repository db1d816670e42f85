"""The pages on which people work through the queue."""

from collections.abc import Mapping
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Path, Query, Request, Response
from fastapi.responses import RedirectResponse

from samecase.service.accounts.users import require_role
from samecase.service.errors import Refusal
from samecase.service.repository.records import QueueFilter, Role, View
from samecase.service.review import intake, rules
from samecase.service.review.form import Choice, read_review
from samecase.service.review.highlights import Passage, highlight
from samecase.service.trail import Action
from samecase.service.web.errors import status_of
from samecase.service.web.rendering import TEMPLATES, render_page
from samecase.service.web.state import form_of, service_of, user_of

router = APIRouter(include_in_schema=False)

_PAGE_SIZE = 50
_MOST_JOBS_LISTED = 500
_VIEW_TITLES = {
    View.OPEN: "To review",
    View.UNSCORED: "Not scored",
    View.SAMPLE: "Random sample",
    View.ESCALATED: "Overrides",
    View.DECIDED: "Decided",
}
# The upper bounds keep a number in a URL within SQLite's integers.
CandidateNumber = Annotated[int, Path(ge=1, lt=2**62)]
PageStart = Annotated[int, Query(ge=0, lt=2**62)]


@router.get("/keys.js")
async def keyboard_script() -> Response:
    return Response(TEMPLATES.get_template("keys.js").render(), media_type="text/javascript")


@router.get("/")
async def queue(request: Request, after: PageStart = 0) -> Response:
    candidates = service_of(request).repository.candidates
    wanted = _queue_filter(request)
    # One more than fits tells whether there is a next page.
    found = candidates.queue(wanted, after=after, limit=_PAGE_SIZE + 1)
    return render_page(
        request,
        "queue.html",
        candidates=found[:_PAGE_SIZE],
        has_next_page=len(found) > _PAGE_SIZE,
        filters=_query_parameters(wanted),
        view_titles=_VIEW_TITLES,
        counts=candidates.count_by_state(),
        jobs=candidates.jobs(limit=_MOST_JOBS_LISTED),
    )


@router.get("/candidates/{number}")
async def candidate(request: Request, number: CandidateNumber) -> Response:
    return _candidate_page(request, number)


@router.post("/candidates/{number}")
async def decide(request: Request, number: CandidateNumber) -> Response:
    """Saves the review, and goes on to the next candidate in the same part of the queue."""
    service = service_of(request)
    form = form_of(request)
    try:
        review = read_review(form, service.config.scale)
        action = rules.decide(service.repository, user_of(request), number, review)
    except Refusal as refusal:
        return _candidate_page(request, number, status_of(refusal), str(refusal), typed=form)

    wanted = _queue_filter(request)
    following = service.repository.candidates.queue(wanted, after=number, limit=1)
    path = f"/candidates/{following[0].number}" if following else "/"
    query = urlencode({**_query_parameters(wanted), "done": action})
    return RedirectResponse(f"{path}?{query}", 303)


@router.get("/candidates/{number}/similar")
async def similar(request: Request, number: CandidateNumber) -> Response:
    service = service_of(request)
    file = rules.candidate_file(service.repository, number)
    return render_page(
        request,
        "similar.html",
        candidate=file.candidate,
        neighbours=service.similarity_index.neighbours(service.repository, number),
        query=request.url.query,
    )


@router.post("/candidates/{number}/erase")
async def erase(request: Request, number: CandidateNumber) -> Response:
    user = user_of(request)
    require_role(user, Role.ADMIN)
    intake.erase(service_of(request).repository, user.name, number)
    return RedirectResponse(f"/?done={Action.ERASED}", 303)


def _candidate_page(
    request: Request,
    number: int,
    status: int = 200,
    problem: str | None = None,
    typed: Mapping[str, str] | None = None,
) -> Response:
    """`typed` is a form that was refused. It is shown again, so that nothing typed is lost."""
    service = service_of(request)
    file = rules.candidate_file(service.repository, number)
    texts = highlight(file.documents.rationale, file.documents.resume, file.candidate.job)
    rationale = texts.rationale
    if file.candidate.score is None:
        # The rationale then says why there is no score, and claims nothing about the person.
        rationale = [Passage(file.documents.rationale)]
    return render_page(
        request,
        "candidate.html",
        status,
        problem=problem,
        typed=typed or {},
        candidate=file.candidate,
        resume=texts.resume,
        rationale=rationale,
        rubric=file.documents.rubric,
        scale=service.config.scale,
        may_decide=rules.may_decide(user_of(request), file.candidate),
        actions={choice: rules.action_of(choice, file.candidate) for choice in Choice},
        history=service.repository.trail.history(number),
        # Links keep the queue's filters, but not the notice about the candidate before this one.
        query=request.url.query.split("&done")[0],
    )


def _queue_filter(request: Request) -> QueueFilter:
    parameters = request.query_params
    try:
        view = View(parameters.get("view", ""))
    except ValueError:
        view = View.OPEN
    return QueueFilter(view, job=parameters.get("job", ""), search=parameters.get("q", ""))


def _query_parameters(wanted: QueueFilter) -> dict[str, str]:
    return {"view": wanted.view, "job": wanted.job, "q": wanted.search}
