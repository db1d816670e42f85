"""Wraps a scoring function: asks first whether it may score, and records what it said."""

import hashlib
import http.client
import json
import math
import os
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from samecase.errors import InputError
from samecase.store.databases import make_private_folder

_ANSWER = ("score", "advance", "rationale", "rubric", "served_model")
_RESENT_AT_ONCE = 20


@dataclass(frozen=True)
class Screening:
    route: Literal["scored", "person"]
    """With "person" there is no score, and somebody has to read the case."""
    answer: Mapping[str, Any] | None = None
    reason: str | None = None
    recorded: bool = True
    """False while the record waits in the spool folder."""


class Guard:
    """`score(resume)` returns a mapping with `score`, `advance`, and if it has them `rationale`,
    `rubric` and `served_model`. The token comes from SAMECASE_TOKEN unless it is given."""

    def __init__(
        self,
        score: Callable[[str], Mapping[str, Any]],
        url: str,
        *,
        token: str | None = None,
        spool: str | Path = ".samecase/spool",
        timeout: float = 2.0,
    ) -> None:
        self._score, self._url = score, urlsplit(url)
        self._spool, self._timeout = Path(spool), timeout
        self._token = token or os.environ.get("SAMECASE_TOKEN")
        if not self._token or self._url.scheme not in ("http", "https"):
            raise InputError("a guard needs the service's URL, and a token. Set SAMECASE_TOKEN.")

    def __call__(self, id: str, resume: str, *, name: str = "", job: str = "") -> Screening:
        record = {"id": id, "resume": resume, "name": name, "job": job}
        status, state = self._ask("GET", "status")
        reason = (
            state.get("reason")
            if status == 200 and "scoring" in state
            else f"The service gave no state ({status})."
        )
        if status == 200 and state.get("scoring") is True:
            self.resend()
            try:
                answer = self._score(resume)
                if not math.isfinite(answer["score"]):
                    raise ValueError("no score")
                scored = record | {key: answer[key] for key in _ANSWER if key in answer}
                status, _ = self._ask("POST", "decisions", scored)
            except Exception as error:
                reason = f"Scoring failed ({type(error).__name__})."
            else:
                if status in (200, 201):
                    return Screening("scored", answer)
                reason = f"The score was not recorded ({status}), so it is not used."
        return Screening(
            "person", reason=reason, recorded=self._to_a_person(record | {"rationale": reason})
        )

    def resend(self) -> None:
        """Sends some of the records that could not be delivered, as each call does."""
        for file in sorted(self._spool.glob("*.json"))[:_RESENT_AT_ONCE]:
            try:
                status, _ = self._ask("POST", "decisions", json.loads(file.read_bytes()))
                if status in (200, 201, 409):
                    file.unlink()
                elif status in (413, 422):
                    file.rename(file.with_suffix(".refused"))
                else:
                    return
            except FileNotFoundError:
                continue  # Another process sent it.

    def _to_a_person(self, record: Mapping[str, Any]) -> bool:
        # 409 means that this id is in the queue already.
        if self._ask("POST", "decisions", record)[0] in (200, 201, 409):
            return True
        make_private_folder(self._spool)
        (draft := self._spool / uuid.uuid4().hex).write_text(json.dumps(record))
        draft.replace(
            self._spool / f"{hashlib.sha256(str(record['id']).encode()).hexdigest()}.json"
        )
        return False

    def _ask(self, method: str, path: str, body: Any = None) -> tuple[int | str, dict[str, Any]]:
        kind = (
            http.client.HTTPSConnection
            if self._url.scheme == "https"
            else http.client.HTTPConnection
        )
        connection = kind(self._url.netloc, timeout=self._timeout)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        content = None if body is None else json.dumps(body)
        try:
            connection.request(method, f"{self._url.path.rstrip('/')}/api/{path}", content, headers)
            response = connection.getresponse()
            return response.status, dict(json.loads(response.read(1 << 20)))
        except (OSError, ValueError, TypeError, http.client.HTTPException):
            return "out of reach", {}
        finally:
            connection.close()
