"""Renders the pages from their templates."""

import json
from datetime import UTC, datetime

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from samecase.service.monitor.stops import why_not_scoring
from samecase.service.trail import Action, TrailEntry
from samecase.service.web.state import service_of

_CONFIRMED_ACTIONS = (
    Action.DECIDED,
    Action.OVERRIDE_REQUESTED,
    Action.OVERRIDE_GRANTED,
    Action.OVERRIDE_REFUSED,
    Action.ERASED,
    Action.CLEARED,
)
"""What `?done=` may say was saved. Any other text is ignored, so a link cannot put words there."""


def _utc_minute(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M}"


def _utc_date(timestamp: float) -> str:
    return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d}"


def _details(entry: TrailEntry) -> object:
    return json.loads(entry.detail or "{}")


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("samecase.service.web"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(utc_minute=_utc_minute, utc_date=_utc_date, details=_details)


def render_page(
    request: Request, template: str, status: int = 200, **values: object
) -> HTMLResponse:
    """Adds what base.html shows on every page to the template's own values."""
    service = service_of(request)
    shared: dict[str, object] = {"demo": service.config.demo}
    # Nobody is signed in on the sign-in page.
    user = getattr(request.state, "user", None)
    if user:
        shared["user"] = user
        shared["csrf"] = request.state.csrf
        shared["stop_reason"] = why_not_scoring(service.repository)
    done = request.query_params.get("done")
    if done in _CONFIRMED_ACTIONS:
        shared["done"] = done
    return HTMLResponse(TEMPLATES.get_template(template).render(shared | values), status)
