"""HTTP exchanges, with their failures sorted into those worth retrying and the rest."""

import json
import math
import os
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from samecase.errors import InputError
from samecase.providers.base import MAX_REPLY_BYTES, CallFailed, Oversized, StopRun, TryAgain

JSON = {"Content-Type": "application/json"}
_BAD_KEY = ("invalid_api_key", "API_KEY_INVALID")
_OUT_OF_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low"
    r"|spend_limit_(?:exceeded|reached)|organization_usage_limit_exceeded"
    r'|"quotaId":\s*"[^"]*PerDay'
)
# A placeholder key such as "none" is no secret, and blanking it would damage replies.
_SHORTEST_SECRET = 8


def secret(variable: str, needed_by: str | None) -> str:
    """A key from the environment. Without `needed_by`, it may be unset."""
    key = os.environ.get(variable, "").strip()
    if needed_by and not key:
        raise InputError(f"{needed_by} needs a key. Set the environment variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has. Set it again.")
    return key


class Client:
    """Talks to one server. `secrets` maps each variable in use to its value."""

    def __init__(
        self, origin: str, headers: Mapping[str, str], secrets: Mapping[str, str], timeout: float
    ) -> None:
        self._secrets = [value for value in secrets.values() if len(value) >= _SHORTEST_SECRET]
        self._variables = " and ".join(secrets) or "the headers"
        self._timeout = timeout
        self._session = aiohttp.ClientSession(
            headers=headers,
            timeout=aiohttp.ClientTimeout(total=timeout),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        parts = urlsplit(origin)
        direct = parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc)
        self._proxy = None if direct else getproxies().get(parts.scheme)

    async def exchange(
        self, method: str, url: Any, body: Any = None, limit: int = MAX_REPLY_BYTES
    ) -> bytes:
        """`body` is JSON as bytes, or a form."""
        headers = JSON if isinstance(body, bytes) else None
        try:
            # A redirect could carry applicants' text to a host that the study did not name.
            async with self._session.request(
                method, url, data=body, headers=headers, allow_redirects=False, proxy=self._proxy
            ) as response:
                raw = await _read_within(response, limit)
        except TimeoutError:
            raise TryAgain(f"no reply within {self._timeout:g} s", billed=True) from None
        except (aiohttp.ClientError, OSError) as error:
            cause = self._redacted(f"{type(error).__name__}: {error}".encode(errors="replace"))
            reached = not isinstance(error, aiohttp.ClientConnectorError)
            raise TryAgain(f"connection failed ({_message(cause)})", billed=reached) from None
        raw = self._redacted(raw)
        if not 200 <= response.status < 300:
            raise self.failure(response.status, response.headers, raw)
        return raw

    def failure(self, status: int, headers: Mapping[str, str], raw: bytes) -> CallFailed:
        text, cause = raw.decode(errors="replace"), f"HTTP {status}: {_message(raw)}"
        if status == 401 or any(code in text for code in _BAD_KEY):
            # Servers quote parts of a rejected key, so their words are left out.
            return StopRun(f"HTTP {status}: the key was rejected. Check {self._variables}.")
        if status == 402 or _OUT_OF_MONEY.search(text):
            return StopRun(f"the quota or credit is spent ({cause}). Add credit and run again.")
        if status in (403, 404, 405) or 300 <= status < 400:
            advice = f"Check the url or base_url, the model's name and {self._variables}."
            # A gateway may answer 403 to one text and not to another.
            moderated = status == 403 and any(word in text for word in ("moderation", "flagged"))
            return CallFailed(cause) if moderated else StopRun(f"{cause}. {advice}")
        told = headers.get("x-should-retry")
        if told == "true" or (told != "false" and (status in (408, 409, 429) or status >= 500)):
            return TryAgain(cause, retry_delay(headers, text), busy=status in (429, 503, 529))
        return CallFailed(cause)

    async def close(self) -> None:
        await self._session.close()

    def _redacted(self, raw: bytes) -> bytes:
        for value in self._secrets:
            raw = raw.replace(value.encode(), b"[key]")
        return raw


def broken_envelope(raw: bytes) -> TryAgain:
    return TryAgain(f"the reply is not in the expected form ({_message(raw)})", billed=True)


async def _read_within(response: aiohttp.ClientResponse, limit: int) -> bytes:
    chunks, size = [], 0
    while chunk := await response.content.readany():
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise Oversized(limit)
    return b"".join(chunks)


def _message(raw: bytes) -> str:
    text = raw[:20_000].decode(errors="replace")
    try:
        error = json.loads(text)["error"]
        text = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    return " ".join(text.encode(errors="replace").decode().split())[:300]


def retry_delay(headers: Mapping[str, str], body: str) -> float | None:
    """Seconds to wait: `retry-after-ms`, `retry-after` as a number or a date, or Gemini's body."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            if math.isfinite(delay := float(headers.get(name, "")) * unit):
                return max(0.0, delay)
        except ValueError:
            continue
    try:
        return max(
            0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        stated = re.search(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"', body)
        return float(stated[1]) if stated else None
