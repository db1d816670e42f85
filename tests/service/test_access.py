import re

from samecase.service.accounts import users
from tests.service.conftest import PASSWORD
from tests.support import samecase_command


def every_route():
    from samecase.service.web.app import ROUTERS

    routes = [("GET", "/openapi.json"), ("GET", "/anything")]
    for router in ROUTERS:
        for route in router.routes:
            path = re.sub(r"\{.*?\}", "1", route.path)
            routes += [(method, path) for method in route.methods]
    return routes


def test_every_route_but_login_and_health_needs_authentication(service):
    service.record("1")
    routes = every_route()
    cookie = service.cookie("ada")
    token = {"Authorization": f"Bearer {service.token}"}
    assert len(routes) > 18
    for method, path in routes:
        for_programs = path.startswith(("/api", "/metrics", "/openapi"))
        wrong_kind = cookie if for_programs else token
        for headers in ({}, wrong_kind, {"X-User": "ada"}):
            answer = service.ask(method, path, headers=headers)
            sent_to_login = answer.headers["Location"] == "/login"
            refused = sent_to_login or (answer.status == 401 and for_programs)
            assert refused != (path in ("/login", "/health")), (method, path)
    assert "/api/decisions" in service.api("GET", "/openapi.json").text


def test_forms_need_their_token_and_roles_are_kept(service):
    service.record("a")
    cookie = service.cookie("ada")
    for method, path in every_route():
        if method == "POST" and not path.startswith(("/api", "/login")):
            assert service.ask("POST", path, "csrf=guess", cookie).status == 403
    assert service.ask("POST", "/login", "", {"Sec-Fetch-Site": "cross-site"}).status == 403
    for path in ("/panel", "/records", "/records/labels.csv"):
        assert service.visit("rae", path).status == 403
    assert service.visit("sam", "/candidates/1/erase", sure=1).status == 403
    assert service.visit("ada", "/panel/clear", reason="Fine.").status == 403


def test_logins_are_throttled_and_passwords_are_not_stored(service):
    users.add_user(service.repository, "rae", "reviewer", PASSWORD)

    def login(password):
        return service.sign_in("rae", password)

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
