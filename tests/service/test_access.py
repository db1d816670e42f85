import re
from urllib.parse import urlencode

from samecase.service import accounts
from tests.service.conftest import PASSWORD
from tests.support import samecase_command


def every_route():
    from samecase.service import api, pages

    routes = [
        (method, route.path)
        for each in (api, pages)
        for route in each.router.routes
        for method in route.methods
    ]
    return [
        (method, re.sub(r"\{.*?\}", "1", path))
        for method, path in [*routes, ("GET", "/openapi.json"), ("GET", "/anything")]
    ]


def test_every_route_but_login_and_health_needs_authentication(service):
    service.record("1")
    routes, cookie = every_route(), f"samecase_session={accounts.start_session(service.db, 'ada')}"
    assert len(routes) > 18
    for method, path in routes:
        for_programs = path.startswith(("/api", "/metrics", "/openapi"))
        wrong_kind = (
            {"Cookie": cookie} if for_programs else {"Authorization": f"Bearer {service.token}"}
        )
        for headers in ({}, wrong_kind, {"X-User": "ada"}):
            answer = service.ask(method, path, headers=headers)
            refused = (answer.status == 401 and for_programs) or answer.headers[
                "Location"
            ] == "/login"
            assert refused != (path in ("/login", "/health")), (method, path)
    assert "/api/decisions" in service.api("GET", "/openapi.json").text


def test_forms_need_their_token_and_roles_are_kept(service):
    service.record("a")
    cookie = {"Cookie": f"samecase_session={accounts.start_session(service.db, 'ada')}"}
    for path in (
        path
        for method, path in every_route()
        if method == "POST" and not path.startswith(("/api", "/login"))
    ):
        assert service.ask("POST", path, "csrf=guess", cookie).status == 403
    assert service.ask("POST", "/login", "", {"Sec-Fetch-Site": "cross-site"}).status == 403
    for path in ("/panel", "/records", "/records/labels.csv"):
        assert service.visit("rae", path).status == 403
    assert service.visit("sam", "/candidates/1/erase", sure=1).status == 403
    assert service.visit("ada", "/panel/clear", reason="Fine.").status == 403


def test_logins_are_throttled_and_passwords_are_not_stored(service):
    accounts.add_user(service.db, "rae", "reviewer", PASSWORD)

    def login(password):
        return service.ask("POST", "/login", urlencode({"name": "rae", "password": password}))

    assert "HttpOnly" in login(PASSWORD).headers["Set-Cookie"]
    assert [login("guess").status for _ in range(5)] + [login(PASSWORD).status] == [401] * 5 + [429]
    stored = b"".join(file.read_bytes() for file in service.path.parent.iterdir())
    assert PASSWORD.encode() not in stored and service.token.encode() not in stored


def test_a_revoked_token_and_an_oversized_request(service):
    assert service.record("a", resume="x" * (1 << 20)).status == 413
    assert samecase_command("access", "revoke", "tests", "--database", service.path).returncode == 0
    assert service.record("a").status == 401


def test_a_login_proxy_is_trusted_only_from_its_address(stopped_service):
    for address, statuses in (("127.0.0.1", [200, 303]), ("127.0.0.2", [303, 303])):
        service = stopped_service.start("--proxy-header", "X-User", "--proxy-address", address)
        assert [
            service.ask("GET", "/", headers={"X-User": name}).status for name in ("rae", "nobody")
        ] == statuses
        service.kill()
