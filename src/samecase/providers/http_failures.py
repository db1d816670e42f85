"""Sorts HTTP errors into those to retry, those that fail a call and those that stop a run."""

import contextlib
import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from samecase.messages import Message, Quoted
from samecase.providers.failures import CallFailed, RateLimited, StopRun, TryAgain

_BAD_KEY = ("invalid_api_key", "API_KEY_INVALID")
_OUT_OF_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|credit balance is too low"
    r"|spend_limit_(?:exceeded|reached)|organization_usage_limit_exceeded"
    r'|"quotaId":\s*"[^"]*PerDay'
)
_GEMINI_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')
_BUSY_STATUSES = (503, 529)
# OpenAI's words for one request that is over the limit of a whole minute.
_TOO_LARGE_EVER = "Request too large"
_ERROR_BYTES_READ = 20_000
_LONGEST_ERROR = 300


def failure_of(status: int, headers: Mapping[str, str], raw: bytes, key_source: str) -> CallFailed:
    """`key_source` says where the key came from, for the advice."""
    body = raw.decode(errors="replace")
    cause = Message(f"HTTP {status}: ", error_text(raw))
    if status == 401 or any(code in body for code in _BAD_KEY):
        # Servers quote parts of a rejected key, so their words are left out.
        return StopRun(f"HTTP {status}: the key was rejected. Check {key_source}.")
    if status == 402 or is_out_of_money(body):
        return StopRun("the quota or credit is spent (", cause, "). Add credit and run again.")
    advice = f". Check the url or base_url, the model's name and {key_source}."
    if status == 403:
        # A firewall or a gateway's filter may answer 403 to one text and not to another.
        forbidden = CallFailed(cause)
        forbidden.advice = advice
        return forbidden
    if status in (404, 405) or 300 <= status < 400:
        return StopRun(cause, advice)
    if status == 429 and _TOO_LARGE_EVER in body:
        return CallFailed(cause)
    if status == 429 and _should_retry(status, headers):
        return RateLimited(cause, wait=retry_delay(headers, body))
    if _should_retry(status, headers):
        return TryAgain(cause, wait=retry_delay(headers, body), busy=status in _BUSY_STATUSES)
    return CallFailed(cause)


def is_out_of_money(error: str) -> bool:
    return bool(_OUT_OF_MONEY.search(error))


def broken_envelope(raw: bytes) -> TryAgain:
    return TryAgain("the reply is not in the expected form (", error_text(raw), ")", billed=True)


def error_text(raw: bytes) -> Quoted:
    """The message in a JSON error, or else the start of the body, on one line."""
    text = raw[:_ERROR_BYTES_READ].decode(errors="replace")
    with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
        error = json.loads(text)["error"]
        if isinstance(error, dict):
            error = error["message"]
        text = str(error)
    # JSON can carry half of a surrogate pair, which the store cannot.
    text = text.encode(errors="replace").decode()
    return Quoted(" ".join(text.split())[:_LONGEST_ERROR])


def _should_retry(status: int, headers: Mapping[str, str]) -> bool:
    advice = headers.get("x-should-retry")
    if advice in ("true", "false"):
        return advice == "true"
    return status in (408, 409, 429) or status >= 500


def retry_delay(headers: Mapping[str, str], body: str) -> float | None:
    """Seconds to wait: `retry-after-ms`, `retry-after` as a number or a date, or Gemini's body."""
    for name, seconds_a_unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with contextlib.suppress(ValueError):
            delay = float(headers.get(name, "")) * seconds_a_unit
            if math.isfinite(delay):
                return max(0.0, delay)
    with contextlib.suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, date.timestamp() - time.time())
    stated = _GEMINI_DELAY.search(body)
    if stated:
        return float(stated[1])
    return None
