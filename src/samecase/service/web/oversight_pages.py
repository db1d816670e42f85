"""The pages for seniors and administrators: the fairness panel, the trail and the exports."""

import asyncio
from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from samecase.report.charts import over_time
from samecase.service.accounts.users import require_role
from samecase.service.config import ServiceConfig
from samecase.service.monitor import stops
from samecase.service.monitor.fairness import Form, Metric, fairness_over_time
from samecase.service.repository import Repository
from samecase.service.repository.records import Role
from samecase.service.review import exports
from samecase.service.trail import Action, first_fault
from samecase.service.web.rendering import render_page
from samecase.service.web.state import form_of, service_of, user_of

router = APIRouter(include_in_schema=False)

_MOST_STOPS_LISTED = 20


@router.get("/panel")
async def panel(request: Request) -> Response:
    require_role(user_of(request), Role.SENIOR, Role.ADMIN)
    service = service_of(request)
    metrics = await service.in_thread(fairness_over_time)
    charts = await asyncio.to_thread(_charts, metrics, service.config)
    return render_page(
        request,
        "panel.html",
        watched=[metric for metric in metrics if metric.form is not Form.POOLED],
        pooled=[metric for metric in metrics if metric.form is Form.POOLED],
        charts=charts,
        limit=service.config.limit,
        ratio_limit=service.config.ratio_limit,
        stops=service.repository.trail.stops(limit=_MOST_STOPS_LISTED),
    )


@router.post("/panel/clear")
async def clear_stop(request: Request) -> Response:
    user = user_of(request)
    require_role(user, Role.SENIOR)
    stops.clear_stop(service_of(request).repository, user.name, form_of(request).get("reason", ""))
    return RedirectResponse(f"/panel?done={Action.CLEARED}", 303)


@router.get("/records")
async def records(request: Request) -> Response:
    require_role(user_of(request), Role.ADMIN)
    service = service_of(request)
    # The head is read first, so that the page vouches for no entry that came after the check.
    head = service.repository.trail.head()
    fault = await service.in_thread(_verify_trail)
    return render_page(request, "records.html", fault=fault, head=head)


@router.get("/records/{file_name}")
async def export(request: Request, file_name: str) -> Response:
    user = user_of(request)
    require_role(user, Role.ADMIN)
    content = await service_of(request).in_thread(
        lambda repository: exports.export(repository, user.name, file_name)
    )
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


def _charts(metrics: list[Metric], config: ServiceConfig) -> dict[str, str]:
    """By name, an SVG chart of each metric that could be measured."""
    charts = {}
    for metric in metrics:
        if metric.points:
            points = [asdict(point) for point in metric.points]
            charts[metric.name] = over_time(points, _dashed_line(metric.form, config))
    return charts


def _dashed_line(form: Form, config: ServiceConfig) -> float:
    """The limit. Where none applies, the line marks equal rates."""
    if form is Form.POOLED:
        return 0
    if form is Form.RATIO:
        return config.ratio_limit or 1
    return config.limit


def _verify_trail(repository: Repository) -> str | None:
    return first_fault(repository.trail.entries())
