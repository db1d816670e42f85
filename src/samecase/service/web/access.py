"""The middleware before every route. A path needs a signed-in user unless it is listed here."""

import hmac
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samecase.service.accounts.sessions import user_of_session
from samecase.service.accounts.users import actor_of_token
from samecase.service.web.state import Service

PUBLIC_PATHS = ("/login", "/health")
API_PREFIXES = ("/api/", "/metrics", "/openapi.json")
"""These paths are for programs, and take a token in place of a session."""
SESSION_COOKIE = "samecase_session"

_LARGEST_BODY_MB = 1
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
)
_SECURITY_HEADERS = [
    (b"content-security-policy", _CONTENT_SECURITY_POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class _Denied(Exception):
    """The request gets this response, and reaches no route."""

    def __init__(self, response: Response) -> None:
        self.response = response


class AccessMiddleware:
    """Authenticates a request, limits its size, and checks that a form came from our own page.

    It leaves in `request.state` a program's `actor`, or a person's `user`, `csrf` token and `form`.
    """

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if scope["type"] != "http":
            return
        send = _with_security_headers(send)
        try:
            body = await self._admit(Request(scope, receive))
        except ClientDisconnect:
            return
        except _Denied as denied:
            await denied.response(scope, receive, send)
            return
        await self._app(scope, _replaying(body, receive), send)

    async def _admit(self, request: Request) -> bytes:
        """Returns the body, which is read only once the sender is known."""
        path = request.scope["path"]
        if path.startswith(API_PREFIXES):
            self._authenticate_program(request)
            return await _read_body(request)

        is_public = path in PUBLIC_PATHS
        if not is_public:
            self._authenticate_person(request)
        body = await _read_body(request)
        if request.method not in ("GET", "HEAD"):
            request.state.form = dict(parse_qsl(body.decode(errors="replace")))
            _check_form_origin(request, needs_csrf_token=not is_public)
        return body

    def _authenticate_program(self, request: Request) -> None:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        actor = actor_of_token(self._service.repository, token)
        if actor is None:
            raise _Denied(json_error(401, "Send a valid token as Authorization: Bearer."))
        request.state.actor = actor

    def _authenticate_person(self, request: Request) -> None:
        repository = self._service.repository
        proxy = self._service.config.proxy
        credential = request.cookies.get(SESSION_COOKIE, "")
        user = user_of_session(repository, credential)
        if user is None and proxy and client_address(request) == proxy.address:
            credential = request.headers.get(proxy.header, "")
            user = repository.accounts.user(credential)
        if user is None:
            raise _Denied(RedirectResponse("/login", 303))
        request.state.user = user
        request.state.csrf = repository.keyed_hash(f"csrf {credential}")


def client_address(request: Request) -> str | None:
    if request.client is None:
        return None
    return request.client.host


def json_error(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_BODY_MB * 2**20:
            detail = f"The request is over the limit of {_LARGEST_BODY_MB} MB."
            raise _Denied(json_error(413, detail))
    return bytes(body)


def _check_form_origin(request: Request, *, needs_csrf_token: bool) -> None:
    """The sign-in form has no session to tie a token to, so only the browser's header guards it."""
    is_ours = request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
    if is_ours and needs_csrf_token:
        sent = request.state.form.get("csrf", "")
        is_ours = hmac.compare_digest(sent.encode(), request.state.csrf.encode())
    if not is_ours:
        detail = "The form did not come from this site. Reload the page and send it again."
        raise _Denied(json_error(403, detail))


def _with_security_headers(send: Send) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], *_SECURITY_HEADERS]
        await send(message)

    return send_with_headers


def _replaying(body: bytes, receive: Receive) -> Receive:
    """A body can be received only once, so the route is handed the copy that was read here."""
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def receive_again() -> Message:
        if pending:
            return pending.pop()
        return await receive()

    return receive_again
