"""The routes for programs. Their names and docstrings are published in /openapi.json."""

from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from samecase.service.monitor.fairness import fairness_over_time
from samecase.service.monitor.stops import why_not_scoring
from samecase.service.review import intake
from samecase.service.web import prometheus
from samecase.service.web.state import actor_of, service_of

router = APIRouter()


class Status(BaseModel):
    scoring: bool
    reason: str | None


@router.get("/health")
async def health(request: Request) -> dict[str, bool]:
    """Whether the service and its database answer. Needs no token."""
    return {"ok": service_of(request).repository.is_reachable()}


@router.get("/api/status")
async def status(request: Request) -> Status:
    """Ask before scoring. On any answer but `scoring: true`, send the candidate to a person."""
    reason = why_not_scoring(service_of(request).repository)
    return Status(scoring=reason is None, reason=reason)


@router.post(
    "/api/decisions",
    status_code=201,
    responses={
        200: {"description": "Recorded before"},
        409: {"description": "The id has another record"},
    },
)
async def record(decision: intake.Decision, request: Request, response: Response) -> dict[str, str]:
    """Record a decision. Sending the same one again changes nothing."""
    service = service_of(request)
    is_new = intake.record(service.repository, service.config, actor_of(request), decision)
    if not is_new:
        response.status_code = 200
    return {"id": decision.id}


@router.patch("/api/decisions/{id:path}", status_code=204)
async def add_facts(id: str, facts: intake.Facts, request: Request) -> None:
    """Add demographics, whether the person was hired, or whether they were qualified."""
    intake.add_facts(service_of(request).repository, actor_of(request), id, facts)


@router.delete("/api/decisions/{id:path}", status_code=204)
async def erase(id: str, request: Request) -> None:
    """Erase an applicant. The trail stays verifiable."""
    repository = service_of(request).repository
    intake.erase(repository, actor_of(request), intake.number_of(repository, id))


@router.get("/api/fairness")
async def fairness(request: Request) -> dict[str, object]:
    """Each metric's latest values, or `not_measurable` with the reason."""
    by_name: dict[str, object] = {}
    for metric in await service_of(request).in_thread(fairness_over_time):
        latest = [asdict(point) for point in metric.latest]
        summary: dict[str, object] = {"method": metric.method, "latest": latest}
        if not latest:
            summary["verdict"] = "not_measurable"
            summary["reason"] = metric.requirement
        by_name[metric.name] = summary
    return by_name


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    exposition = await service_of(request).in_thread(prometheus.exposition)
    return Response(exposition, media_type=prometheus.CONTENT_TYPE)
