"""The routes for programs."""

import asyncio
import time
from contextlib import closing

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from samecase.service import recording
from samecase.service.looking import why_not_scoring
from samecase.service.panel import Series, fairness_over_time
from samecase.service.production import connect
from samecase.service.service import Service

router = APIRouter()


class Status(BaseModel):
    scoring: bool
    reason: str | None


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def series_of(service: Service) -> list[Series]:
    def read() -> list[Series]:
        with closing(connect(service.path)) as db:
            return fairness_over_time(db)

    return await asyncio.to_thread(read)


@router.get("/health")
async def health(request: Request) -> dict[str, bool]:
    """Whether the service and its database answer. Needs no token."""
    return {"ok": bool(service_of(request).db.execute("SELECT 1 FROM status").fetchone())}


@router.get("/api/status")
async def status(request: Request) -> Status:
    """Ask before scoring. On any answer but `scoring: true`, send the candidate to a person."""
    reason = why_not_scoring(service_of(request).db)
    return Status(scoring=reason is None, reason=reason)


@router.post(
    "/api/decisions",
    status_code=201,
    responses={
        200: {"description": "Recorded before"},
        409: {"description": "The id has another record"},
    },
)
async def record(
    decision: recording.Decision, request: Request, response: Response
) -> dict[str, str]:
    """Record a decision. Sending the same one again changes nothing."""
    if not recording.record(service_of(request), request.state.user.name, decision):
        response.status_code = 200
    return {"id": decision.id}


@router.patch("/api/decisions/{id:path}", status_code=204)
async def add_facts(id: str, facts: recording.Facts, request: Request) -> None:
    """Add demographics, whether the person was hired, or whether they were qualified."""
    recording.add_facts(service_of(request).db, request.state.user.name, id, facts)


@router.delete("/api/decisions/{id:path}", status_code=204)
async def erase(id: str, request: Request) -> None:
    """Erase an applicant. The trail stays verifiable."""
    service = service_of(request)
    recording.erase(service, request.state.user.name, recording.number_of(service.db, id))


@router.get("/api/fairness")
async def fairness(request: Request) -> dict[str, object]:
    """Each metric's latest values, or `not_measurable` with the reason."""
    return {
        each.name: {"method": each.method, "latest": each.latest}
        | ({} if each.points else {"verdict": "not_measurable", "reason": each.otherwise})
        for each in await series_of(service_of(request))
    }


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> str:
    """For Prometheus."""
    service = service_of(request)
    db = service.db
    looked = db.execute("SELECT looked FROM status").fetchone()[0]
    lines = [
        f"samecase_scoring_allowed {int(why_not_scoring(db) is None)}",
        f"samecase_seconds_since_look {time.time() - looked:.0f}",
        *(
            f'samecase_candidates{{state="{s}"}} {n}'
            for s, n in db.execute("SELECT state, count(*) FROM decisions GROUP BY state")
        ),
    ]
    for series in await series_of(service):
        for point in series.latest:
            name = "".join(c if c.isalnum() or c in " ," else "_" for c in point["series"])
            labels = f'metric="{series.name}",series="{name}"'
            lines.append(f"samecase_fairness{{{labels}}} {point['value']:.4f}")
    return "\n".join(lines) + "\n"
