import http.client
import json
import re
import subprocess
import time
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest

from samecase.service.accounts import users
from samecase.service.repository import Repository
from tests.support import COMMAND

PASSWORD = "correct horse battery"
ROLES = {"rae": "reviewer", "sam": "senior", "ada": "admin"}


class Running:
    """`samecase serve` as a process of its own, with an account for each role."""

    def __init__(self, folder):
        self.path = folder / "service.sqlite"
        self.process = None
        self.repository = Repository(self.path)
        # For tests that set up or inspect rows directly.
        self.db = self.repository.database.connection
        for name, role in ROLES.items():
            if not self.repository.accounts.user(name):
                users.add_user(self.repository, name, role, None)
        self.token = users.add_token(self.repository, "tests")

    def start(self, *options):
        command = [
            *COMMAND,
            "serve",
            "--database",
            self.path,
            "--port",
            "0",
            "--look-seconds",
            "0.1",
        ]
        self.process = subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True)
        said = next(line for line in self.process.stderr if not line.startswith("Sign in"))
        self.url = re.search(r"http://\S+", said)[0]
        self.ask("GET", "/health")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def ask(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.url.removeprefix("http://"), timeout=30)
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        return SimpleNamespace(status=response.status, text=text, headers=response.headers)

    def api(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return self.ask(method, path, body and json.dumps(body), headers)

    def record(self, id, **fields):
        decision = {"id": id, "resume": "Built weekly reports.", "score": 4, "advance": False}
        return self.api("POST", "/api/decisions", decision | fields)

    def cookie(self, user):
        """The header of a new session."""
        from samecase.service.accounts.sessions import start_session  # Needs the serve extra.

        return {"Cookie": f"samecase_session={start_session(self.repository, user)}"}

    def sign_in(self, name, password):
        return self.ask("POST", "/login", urlencode({"name": name, "password": password}))

    def visit(self, user, path, **form):
        """A GET, or with a form a POST that carries the session's CSRF token."""
        cookie = self.cookie(user)
        if not form:
            return self.ask("GET", path, headers=cookie)
        csrf = re.search(r'name="csrf" value="(\w+)"', self.ask("GET", "/", headers=cookie).text)[1]
        return self.ask("POST", path, urlencode({"csrf": csrf} | form), cookie)

    def await_stop(self):
        for _ in range(600):
            reason = json.loads(self.api("GET", "/api/status").text)["reason"]
            if reason:
                return reason
            time.sleep(0.05)
        pytest.fail("scoring was not stopped")


@pytest.fixture
def stopped_service(tmp_path):
    pytest.importorskip("fastapi")
    running = Running(tmp_path)
    yield running
    running.kill()
    running.repository.close()


@pytest.fixture
def service(stopped_service):
    return stopped_service.start()
