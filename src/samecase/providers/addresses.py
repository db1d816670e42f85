"""Where a request may go, and the keys that it takes from the environment."""

import os
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from samecase.errors import InputError

_KEY_IN_QUERY = re.compile(r"(?i)(?:key|token|secret|sig|code)=(?!\$\{)")


def _checked_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an address such as http://127.0.0.1:8000/v1")
    if parts.username or _KEY_IN_QUERY.search(parts.query):
        raise ValueError(
            "the address is stored, so it may hold no key. Take that from the environment"
        )
    return url


def _as_base_url(url: str) -> str:
    if urlsplit(url).query:
        raise ValueError("write it without a query")
    return url.rstrip("/").removesuffix("/chat/completions")


Address = Annotated[str, AfterValidator(_checked_address)]
BaseUrl = Annotated[Address, AfterValidator(_as_base_url)]


def secret(variable: str, needed_by: str | None) -> str:
    """A key from the environment. Without `needed_by`, it may be unset."""
    key = os.environ.get(variable, "").strip()
    if needed_by and not key:
        raise InputError(f"{needed_by} needs a key. Set the environment variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{variable} holds characters that no key has. Set it again.")
    return key
