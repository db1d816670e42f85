"""Bytes and text from disk, within limits, whatever the encoding."""

import codecs
import gzip
import re
import unicodedata
import zlib
from io import BytesIO
from pathlib import Path

from samecase.errors import InputError

MEGABYTE = 1 << 20
MAX_TEXT_BYTES = 2 * MEGABYTE
MAX_TABLE_BYTES = 1024 * MEGABYTE
MAX_EXPANSION = 200
# Small files may expand further, since a few repeated rows compress extremely well.
ALWAYS_ALLOWED_BYTES = 64 * MEGABYTE

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: Path, encoding: str | None = None) -> str:
    """A document, with its line ends and accents in one form."""
    text = decode(read_bytes(path, MAX_TEXT_BYTES), path, encoding)
    return unicodedata.normalize("NFC", unix_lines(text))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > limit
            # A pipe has no size, so it is read up to the limit.
            data = b"" if too_large else file.read(-1 if path.is_file() else limit + 1)
    except FileNotFoundError:
        raise InputError("no such file. Check the path.", place=path) from None
    except OSError as error:
        raise InputError(
            f"cannot be read ({error.strerror}). Check the path.", place=path
        ) from None
    if too_large or len(data) > limit:
        raise InputError(f"is over the limit of {limit // MEGABYTE} MB. Split it.", place=path)
    return data


def expansion_limit(packed_size: int) -> int:
    return min(MAX_TABLE_BYTES, max(ALWAYS_ALLOWED_BYTES, packed_size * MAX_EXPANSION))


def check_expansion(path: Path, packed_size: int, size: int) -> None:
    if size > (limit := expansion_limit(packed_size)):
        raise InputError(
            f"expands to more than {limit // MEGABYTE} MB, the limit for a compressed file of "
            "its size. If you trust it, save it as plain CSV.",
            place=path,
        )


def gunzip(data: bytes, path: Path) -> bytes:
    try:
        expanded = gzip.GzipFile(fileobj=BytesIO(data)).read(expansion_limit(len(data)) + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file ({error}). Fetch it again.", place=path) from None
    check_expansion(path, len(data), len(expanded))
    return expanded


def decode(data: bytes, path: Path, encoding: str | None = None) -> str:
    """Try a byte-order mark, UTF-8 and Windows-1252 before guessing.

    Detection comes last because it is unreliable on short Western text: it reads Muñoz as Muńoz.
    """
    declared = encoding or next((name for mark, name in _MARKS if data.startswith(mark)), None)
    declared = declared or _unmarked_utf16(data)
    if declared:
        try:
            return data.decode(declared).removeprefix("\ufeff")
        except (LookupError, UnicodeError):
            raise InputError(
                f'is not text in the encoding "{declared}". Save it as UTF-8.', place=path
            ) from None
    if data.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or b"\0\0" in data[:4096]:
        raise InputError(
            "is not a text file. Save it as plain text, Markdown, PDF or DOCX.", place=path
        )
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        return _decode_legacy(data, path, error.start)


def _unmarked_utf16(data: bytes) -> str | None:
    head = data[:512]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 4 and min(even, odd) <= len(head) // 32:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_legacy(data: bytes, path: Path, first_bad_byte: int) -> str:
    if len(data[:first_bad_byte].decode()) < first_bad_byte - 1:
        line = data.count(b"\n", 0, first_bad_byte) + 1
        raise InputError(
            "the file is UTF-8 up to this line and something else from here on. "
            "Save all of it as UTF-8, or name its encoding with the option encoding.",
            place=f"{path}:{line}",
        )
    # Western text has accents here and there; other scripts have whole words of such bytes.
    other_script = re.search(rb"[\x80-\xff]{4}", data[:MEGABYTE])
    if not other_script:
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            pass
    from charset_normalizer import from_bytes

    guess = from_bytes(data[:MEGABYTE]).best()
    hint = f" It may be {guess.encoding}." if guess else ""
    raise InputError(
        f"is neither UTF-8 nor Western European text.{hint} "
        "Save it as UTF-8, or name its encoding with the option encoding.",
        place=path,
    )
