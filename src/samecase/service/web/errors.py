"""Turns errors into responses: JSON for programs, and a page for people."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from samecase.service import errors
from samecase.service.web.access import API_PREFIXES, json_error
from samecase.service.web.rendering import render_page

_STATUSES: dict[type[errors.Refusal], int] = {
    errors.WrongCredentials: 401,
    errors.NotAllowed: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Invalid: 422,
    errors.TooManyAttempts: 429,
}
_MOST_PROBLEMS_LISTED = 5


def status_of(refusal: errors.Refusal) -> int:
    return _STATUSES[type(refusal)]


def add_error_handlers(app: FastAPI) -> None:
    app.exception_handler(errors.Refusal)(_on_refusal)
    app.exception_handler(errors.StorageError)(_on_storage_error)
    app.exception_handler(RequestValidationError)(_on_invalid_request)
    app.exception_handler(HTTPException)(_on_framework_error)


async def _on_refusal(request: Request, refusal: errors.Refusal) -> Response:
    return _error_response(request, status_of(refusal), str(refusal))


async def _on_storage_error(request: Request, error: errors.StorageError) -> Response:
    detail = f"The database cannot be written ({error}). Nothing was saved."
    return _error_response(request, 503, detail)


async def _on_invalid_request(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer would repeat the input, which is applicants' text."""
    problems = []
    for problem in error.errors()[:_MOST_PROBLEMS_LISTED]:
        location = ".".join(map(str, problem["loc"]))
        problems.append(f"{location}: {problem['msg']}")
    # A key in a location can hold half of a surrogate pair, which could not be sent.
    detail = "; ".join(problems).encode(errors="replace").decode()
    return _error_response(request, 422, detail)


async def _on_framework_error(request: Request, error: HTTPException) -> Response:
    """Such as for a path or a method that no route has."""
    return _error_response(request, error.status_code, error.detail)


def _error_response(request: Request, status: int, detail: str) -> Response:
    if request.url.path.startswith(API_PREFIXES):
        return json_error(status, detail)
    return render_page(request, "base.html", status, problem=detail)
