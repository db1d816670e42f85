"""Wraps a scoring function: asks the service whether it may score, and records what it said.

This runs in the user's own process, so it imports neither the service nor any extra.
"""

import hashlib
import http.client
import json
import math
import os
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from samecase.errors import InputError
from samecase.store.databases import make_private_folder

_ANSWER_KEYS = ("score", "advance", "rationale", "rubric", "served_model")
_MOST_RESENT = 20
"""In one call, so that a long backlog does not hold up the candidate at hand."""
_LONGEST_REPLY_BYTES = 2**20

_RECORDED = (HTTPStatus.OK, HTTPStatus.CREATED)
# A conflict means that the service has a record under this id already.
_DELIVERED = (*_RECORDED, HTTPStatus.CONFLICT)
# The service would refuse these again, however often they were sent.
_REFUSED = (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


@dataclass(frozen=True)
class Screening:
    route: Literal["scored", "person"]
    """With "person" there is no score, and somebody has to read the case."""
    answer: Mapping[str, Any] | None = None
    reason: str | None = None
    recorded: bool = True
    """False while the record waits in the spool folder."""


@dataclass(frozen=True)
class _Reply:
    status: int | None
    """None if the service could not be reached, or did not answer with a JSON object."""
    body: dict[str, Any] = field(default_factory=dict)

    @property
    def status_text(self) -> str:
        if self.status is None:
            return "out of reach"
        return str(self.status)


class Guard:
    """Calls `score` only while the service allows it, and otherwise asks for a person.

    `score(resume)` returns a mapping with `score`, `advance`, and if it has them `rationale`,
    `rubric` and `served_model`. The token comes from SAMECASE_TOKEN unless it is given.
    """

    def __init__(
        self,
        score: Callable[[str], Mapping[str, Any]],
        url: str,
        *,
        token: str | None = None,
        spool: str | Path = ".samecase/spool",
        timeout: float = 2.0,
    ) -> None:
        self._score = score
        self._url = urlsplit(url)
        self._token = token or os.environ.get("SAMECASE_TOKEN")
        self._spool = Path(spool)
        self._timeout = timeout
        if not self._token or self._url.scheme not in ("http", "https"):
            raise InputError("a guard needs the service's URL, and a token. Set SAMECASE_TOKEN.")

    def __call__(self, id: str, resume: str, *, name: str = "", job: str = "") -> Screening:
        candidate = {"id": id, "resume": resume, "name": name, "job": job}
        state = self._request("GET", "status")
        if state.status != HTTPStatus.OK or "scoring" not in state.body:
            return self._to_a_person(candidate, f"The service gave no state ({state.status_text}).")
        if state.body["scoring"] is not True:
            return self._to_a_person(candidate, state.body.get("reason"))

        self.resend()
        try:
            answer = self._score(resume)
            reply = self._post_decision(_with_answer(candidate, answer))
        # The user's function can fail in any way, and so can turning its answer into JSON.
        except Exception as error:
            return self._to_a_person(candidate, f"Scoring failed ({type(error).__name__}).")
        if reply.status not in _RECORDED:
            reason = f"The score was not recorded ({reply.status_text}), so it is not used."
            return self._to_a_person(candidate, reason)
        return Screening("scored", answer)

    def resend(self) -> None:
        """Sends some of the records that could not be delivered, as each call does."""
        for file in sorted(self._spool.glob("*.json"))[:_MOST_RESENT]:
            try:
                reply = self._post_decision(json.loads(file.read_bytes()))
                if reply.status in _DELIVERED:
                    file.unlink()
                elif reply.status in _REFUSED:
                    file.rename(file.with_suffix(".refused"))
                else:
                    return
            except FileNotFoundError:
                continue  # Another process sent it.

    def _to_a_person(self, candidate: Mapping[str, Any], reason: str | None) -> Screening:
        """Queues the candidate without a score: in the service, or failing that in the spool."""
        record = {**candidate, "rationale": reason}
        recorded = self._post_decision(record).status in _DELIVERED
        if not recorded:
            self._write_to_spool(record)
        return Screening("person", reason=reason, recorded=recorded)

    def _write_to_spool(self, record: Mapping[str, Any]) -> None:
        make_private_folder(self._spool)
        # Written under another name first, so that no other process sends half a file.
        draft = self._spool / uuid.uuid4().hex
        draft.write_text(json.dumps(record))
        id_hash = hashlib.sha256(str(record["id"]).encode()).hexdigest()
        draft.replace(self._spool / f"{id_hash}.json")

    def _post_decision(self, record: Mapping[str, Any]) -> _Reply:
        return self._request("POST", "decisions", json.dumps(record))

    def _request(self, method: str, route: str, body: str | None = None) -> _Reply:
        path = f"{self._url.path.rstrip('/')}/api/{route}"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        connection = self._connect()
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return _Reply(response.status, dict(json.loads(response.read(_LONGEST_REPLY_BYTES))))
        except (OSError, ValueError, TypeError, http.client.HTTPException):
            return _Reply(None)
        finally:
            connection.close()

    def _connect(self) -> http.client.HTTPConnection:
        if self._url.scheme == "https":
            return http.client.HTTPSConnection(self._url.netloc, timeout=self._timeout)
        return http.client.HTTPConnection(self._url.netloc, timeout=self._timeout)


def _with_answer(candidate: Mapping[str, Any], answer: Mapping[str, Any]) -> dict[str, Any]:
    if not math.isfinite(answer["score"]):
        raise ValueError("no score")
    record = dict(candidate)
    for key in _ANSWER_KEYS:
        if key in answer:
            record[key] = answer[key]
    return record
