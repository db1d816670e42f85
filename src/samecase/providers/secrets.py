"""Blanks keys in what a system sends back, however it has spelt them."""

import base64
import functools
import os
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote

SHORTEST_SECRET = 8
"""A placeholder key such as "none" is no secret, and blanking it would damage replies."""
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW(?:OR)?D|CREDENTIAL", re.IGNORECASE)

_BLANK = b"[key]"
# All that can hide one of a key's usual characters. Most replies have none of it.
_ESCAPE = re.compile(rb"\\(?:/|u00[2-7]|x[2-7])|%[2-7][0-9a-f]|&#")
_USUAL_CHARACTERS = re.compile(r"[\w/+=.~:-]+", re.ASCII)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;"}
# JSON within JSON doubles the backslashes at each level.
_BACKSLASHES = r"\\{1,8}"


class Redactor:
    """Knows each secret in any letter case, with the escapes of JSON, URLs and HTML, and in
    base64 and hexadecimal."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings: set[str] = set()
        for secret in secrets:
            # A variable may hold "Bearer KEY", of which a server echoes only the key.
            for part in (secret, secret.partition(" ")[2]):
                if len(part) >= SHORTEST_SECRET:
                    spellings.update(_encodings(part))
        # The longest first, so that a secret that holds another one goes whole.
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._in_lower_case = [_as_bytes(spelling).lower() for spelling in spellings]
        self._are_all_usual = all(map(_USUAL_CHARACTERS.fullmatch, spellings))

    def from_bytes(self, raw: bytes) -> bytes:
        if self._spellings and self._may_hold_one(raw):
            for pattern in self._patterns:
                raw = pattern.sub(_BLANK, raw)
        return raw

    def from_text(self, text: str) -> str:
        return self.from_bytes(_as_bytes(text)).decode(errors="surrogatepass")

    def _may_hold_one(self, raw: bytes) -> bool:
        """Spares most replies the patterns, which are slow."""
        if not self._are_all_usual:
            return True
        lowered = raw.lower()
        for spelling in self._in_lower_case:
            if spelling in lowered:
                return True
        has_a_mark = b"\\" in raw or b"%" in raw or b"&#" in raw
        return has_a_mark and bool(_ESCAPE.search(lowered))

    @functools.cached_property
    def _patterns(self) -> list[re.Pattern[bytes]]:
        patterns = []
        for spelling in self._spellings:
            source = "".join(map(_in_any_escape, spelling))
            patterns.append(re.compile(_as_bytes(source), re.IGNORECASE))
        return patterns


def _encodings(secret: str) -> Iterator[str]:
    yield secret
    data = _as_bytes(secret)
    yield data.hex()
    # Base64 takes three bytes at a time, so what stands before the secret shifts its spelling.
    for before, characters_shared in ((0, 0), (1, 2), (2, 3)):
        own_end = (before + len(data)) * 4 // 3
        for encode in (base64.b64encode, base64.urlsafe_b64encode):
            yield encode(bytes(before) + data)[characters_shared:own_end].decode()


def _in_any_escape(character: str) -> str:
    code = ord(character)
    forms = [
        f"{_BACKSLASHES}(?:u{code:04x}|x{code:02x})",
        f"%(?:25)?{code:02x}",
        f"&#0{{0,4}}{code};",
        f"&#x0{{0,4}}{code:x};",
    ]
    if not character.isascii():
        forms.append(quote(character, errors="surrogatepass"))
    if character in _ENTITIES:
        forms.append(_ENTITIES[character])
    if character == "\n":
        forms.append(f"{_BACKSLASHES}n")
    if not character.isalnum():
        forms.append(_BACKSLASHES + re.escape(character))
    return f"(?:{'|'.join(forms)}|{re.escape(character)})"


def _as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


class EnvironmentRedactor:
    """For the user's own code, which may take a key from any variable with a name like one."""

    def __init__(self) -> None:
        self._variables = -1
        self._redactor = Redactor(())

    def from_text(self, text: str) -> str:
        # Reading the whole environment costs as much as a call. The code may load more into it.
        if self._variables != len(os.environ):
            self._variables = len(os.environ)
            self._redactor = _redactor_for(_secrets_in_environment())
        return self._redactor.from_text(text)


def without_secrets(text: str) -> str:
    """Client libraries put keys into their error messages, and those get stored."""
    return _redactor_for(_secrets_in_environment()).from_text(text)


def _secrets_in_environment() -> tuple[str, ...]:
    return tuple(value.strip() for name, value in os.environ.items() if SECRET_NAME.search(name))


@functools.lru_cache(maxsize=1)
def _redactor_for(secrets: tuple[str, ...]) -> Redactor:
    return Redactor(secrets)
