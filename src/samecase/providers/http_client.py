"""HTTP exchanges with one server. Import it only to make a call: aiohttp is slow to load."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from samecase.providers.failures import MAX_REPLY_BYTES, CallFailed, Oversized, TryAgain
from samecase.providers.http_failures import error_text, failure_of
from samecase.providers.secrets import Redactor

_JSON_HEADERS = {"Content-Type": "application/json"}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Client:
    """`secrets` maps each variable in use to its value, which is blanked in all that comes back."""

    def __init__(
        self, origin: str, headers: Mapping[str, str], secrets: Mapping[str, str], timeout: float
    ) -> None:
        self._redacted = Redactor(secrets.values()).from_bytes
        self._key_source = " and ".join(secrets) or "the headers"
        self._timeout = timeout
        self._proxy = _proxy_for(origin)
        self._session = aiohttp.ClientSession(
            headers=headers,
            timeout=aiohttp.ClientTimeout(total=timeout),
            # The runner limits how many calls are in flight.
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def exchange(
        self, method: str, url: str, body: Any = None, limit: int = MAX_REPLY_BYTES
    ) -> bytes:
        """`body` is JSON as bytes, or a form. Raises `CallFailed` unless the status is 2xx."""
        headers = _JSON_HEADERS if isinstance(body, bytes) else None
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
            raise TryAgain("connection failed (", error_text(cause), ")", billed=reached) from None
        raw = self._redacted(raw)
        if not 200 <= response.status < 300:
            raise self.failure(response.status, response.headers, raw)
        return raw

    def failure(self, status: int, headers: Mapping[str, str], raw: bytes) -> CallFailed:
        failure = failure_of(status, headers, raw, self._key_source)
        failure.status = status
        failure.body = raw
        return failure

    async def close(self) -> None:
        await self._session.close()


def _proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.hostname in _THIS_MACHINE or proxy_bypass(parts.netloc):
        return None
    return getproxies().get(parts.scheme)


async def _read_within(response: aiohttp.ClientResponse, limit: int) -> bytes:
    chunks = []
    size = 0
    async for chunk in response.content.iter_any():
        chunks.append(chunk)
        size += len(chunk)
        if size > limit:
            raise Oversized(limit)
    return b"".join(chunks)
