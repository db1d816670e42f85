"""Reads bytes and text from disk, within limits."""

import gzip
import math
import re
import unicodedata
import zlib
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from samecase.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch, CharsetMatches

MEGABYTE = 1 << 20
MAX_TEXT_BYTES = 2 * MEGABYTE
MAX_TABLE_BYTES = 1024 * MEGABYTE
MAX_EXPANSION = 200
GZIP_SIGNATURE = b"\x1f\x8b"
# Small files may expand further, since a few repeated rows compress extremely well.
ALWAYS_ALLOWED_BYTES = 64 * MEGABYTE

# Of the encodings that fit, the lowest number wins. The library's own ranking is by how ordinary
# the text looks, which reads a short UTF-8 table with "€7" in it as Windows-1252.
_PREFERENCE = {
    "ascii": 0,
    "utf_8": 0,
    "utf_16": 0,
    "utf_32": 0,
    "cp1252": 1,
    "utf_16_le": 2,
    "utf_16_be": 2,
}
_GARBLED = re.compile(
    r"""
    [^\x00-\x7f] (?:
        [^\x00-\x7f]{3}                     # "Èâàíîâ": Western words have few accents in a row
        | (?<=[ÂÃ])[\xa0-\xbf] | (?<=â)€    # "MuÃ±oz": part of the file is UTF-8
    )
    """,
    re.VERBOSE,
)
# What UTF-16 without a mark looks like when it is read byte by byte, and so does a binary file.
_NULS = re.compile(r"\x00.?\x00")


def read_text(path: Path, encoding: str | None = None) -> str:
    """A document, with its line ends and accents in one form."""
    text = decode(read_bytes(path, MAX_TEXT_BYTES), path, encoding)
    return unicodedata.normalize("NFC", unix_lines(text))


def unix_lines(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, or in the named `encoding`."""
    if encoding:
        return _decode_as(encoding, data, path)
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data,
        cp_isolation=list(_PREFERENCE),
        # Odd symbols, the language, or a "charset=" in an applicant's text must rule nothing out.
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    )
    match = _preferred(matches)
    if match is None or data.startswith(b"%PDF"):
        raise InputError(
            "is not a text file, or its encoding is not UTF-8, UTF-16 or Windows-1252. Save it as "
            "plain text in UTF-8, or name its encoding with the option encoding.",
            place=path,
        )
    # Almost any bytes are valid Windows-1252 or UTF-16, so such a match proves nothing.
    if _PREFERENCE[match.encoding] > 0:
        _refuse_if_garbled(str(match), path)
    return str(match)


def _preferred(matches: "CharsetMatches") -> "CharsetMatch | None":
    # The library files a match under another that it takes to be alike, not always rightly.
    candidates = list(matches)
    for match in matches:
        candidates += match.submatch
    for match in sorted(candidates, key=lambda each: _PREFERENCE[each.encoding]):
        if not _NULS.search(str(match), endpos=4096):
            return match
    return None


def _decode_as(encoding: str, data: bytes, path: Path) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise InputError(
            f'is not text in the encoding "{encoding}". Save it as UTF-8.', place=path
        ) from None


def _refuse_if_garbled(text: str, path: Path) -> None:
    garbled = _GARBLED.search(text)
    if garbled:
        line = text.count("\n", 0, garbled.start()) + 1
        raise InputError(
            "the file is neither UTF-8 throughout nor Western European text. "
            "Save all of it as UTF-8, or name its encoding with the option encoding.",
            place=f"{path}:{line}",
        )


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            _check_size(path, path.stat().st_size, limit)
            # A pipe has no size, so it is read up to the limit.
            data = file.read(-1 if path.is_file() else limit + 1)
    except FileNotFoundError:
        raise InputError("no such file. Check the path.", place=path) from None
    except OSError as error:
        raise InputError(
            f"cannot be read ({error.strerror}). Check the path.", place=path
        ) from None
    _check_size(path, len(data), limit)
    return data


def _check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"is over the limit of {limit // MEGABYTE} MB. Split it.", place=path)


def gunzip(data: bytes, path: Path) -> bytes:
    try:
        expanded = gzip.GzipFile(fileobj=BytesIO(data)).read(_expansion_limit(len(data)) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file ({error}). Fetch it again.", place=path) from None
    check_expansion(path, len(data), len(expanded))
    return expanded


def check_expansion(path: Path, packed_size: int, size: int, most: int = MAX_TABLE_BYTES) -> None:
    """Refuses a compressed file that is far larger inside than ordinary data would be."""
    limit = _expansion_limit(packed_size, most)
    if size > limit:
        raise InputError(
            f"expands to more than {limit // MEGABYTE} MB, the limit for a compressed file of "
            "its size. If you trust it, save it uncompressed, as CSV or JSON.",
            place=path,
        )


def _expansion_limit(packed_size: int, most: int = MAX_TABLE_BYTES) -> int:
    return min(most, max(ALWAYS_ALLOWED_BYTES, packed_size * MAX_EXPANSION))
