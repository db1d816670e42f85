"""One HTTP exchange, with its failures sorted into those worth retrying and the rest."""

import json
import math
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from samecase.providers.base import CallFailed, StopRun, TryAgain

MAX_REPLY_BYTES = 8 << 20
_OUT_OF_MONEY = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "organization_usage_limit_exceeded",
)
# A placeholder key such as "none" is no secret, and blanking it would damage replies.
_SHORTEST_SECRET = 12


class Endpoint:
    def __init__(self, url: str, key: str | None, key_variable: str, timeout: float) -> None:
        self._url = url
        self._key = key
        self._key_variable = key_variable
        self._timeout = timeout
        self._session: aiohttp.ClientSession | None = None
        parts = urlsplit(url)
        direct = parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc)
        self._proxy = None if direct else getproxies().get(parts.scheme)

    async def post(self, body: bytes) -> bytes:
        try:
            # A redirect could carry applicants' text to a host that the study did not name.
            async with self._client().post(
                self._url, data=body, allow_redirects=False, proxy=self._proxy
            ) as response:
                raw = await _read_within_limit(response)
        except TimeoutError:
            raise TryAgain(f"no reply within {self._timeout:g} s") from None
        except (aiohttp.ClientError, OSError) as error:
            cause = self._without_key(f"{type(error).__name__}: {error}")
            raise TryAgain(f"connection failed ({cause[:200]})") from None
        if response.status != 200:
            raise self.failure(response.status, response.headers, raw)
        if self._key and len(self._key) >= _SHORTEST_SECRET:
            raw = raw.replace(self._key.encode(), b"[key]")
        return raw

    def failure(self, status: int, headers: Mapping[str, str], raw: bytes) -> CallFailed:
        text = raw.decode(errors="replace")
        cause = f"HTTP {status}: {self._without_key(_message(text))[:300]}"
        if status == 401 or "invalid_api_key" in text:
            # Servers quote parts of a rejected key, so their words are left out.
            return StopRun(f"HTTP {status}: the key was rejected. Check {self._key_variable}.")
        if status == 402 or any(code in text for code in _OUT_OF_MONEY):
            return StopRun(f"the quota or credit is spent ({cause}). Add credit and run again.")
        if status in (403, 404, 405) or 300 <= status < 400:
            advice = f"Check base_url, the model's name and {self._key_variable}."
            # A gateway may answer 403 to one text and not to another.
            moderated = status == 403 and any(word in text for word in ("moderation", "flagged"))
            return CallFailed(cause) if moderated else StopRun(f"{cause}. {advice}")
        told = headers.get("x-should-retry")
        if told == "true" or (told != "false" and (status in (408, 409, 429) or status >= 500)):
            return TryAgain(cause, retry_delay(headers))
        return CallFailed(cause)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    def _client(self) -> aiohttp.ClientSession:
        if self._session is None:
            headers = {"Content-Type": "application/json"}
            if self._key:
                headers["Authorization"] = f"Bearer {self._key}"
            self._session = aiohttp.ClientSession(
                headers=headers,
                timeout=aiohttp.ClientTimeout(total=self._timeout),
                connector=aiohttp.TCPConnector(limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
            )
        return self._session

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key and len(self._key) > 5 else text


async def _read_within_limit(response: aiohttp.ClientResponse) -> bytes:
    raw = bytearray()
    async for chunk in response.content.iter_any():
        raw += chunk
        if len(raw) > MAX_REPLY_BYTES:
            raise CallFailed(f"the reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
    return bytes(raw)


def _message(text: str) -> str:
    try:
        error = json.loads(text)["error"]
        text = str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    return " ".join(text.encode(errors="replace").decode().split())


def retry_delay(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from `retry-after-ms` or else `retry-after` as a number or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            if math.isfinite(delay := float(headers.get(name, "")) * unit):
                return max(0.0, delay)
        except ValueError:
            continue
    try:
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, moment.timestamp() - time.time())
