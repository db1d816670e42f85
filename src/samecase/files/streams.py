"""Large files and archives, read a piece at a time and within limits."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from samecase.errors import InputError
from samecase.files.json_stream import MAX_RECORD_CHARACTERS
from samecase.files.text import GZIP_SIGNATURE, MEGABYTE, check_expansion

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_STREAM_BYTES = 16 * 1024 * MEGABYTE

_CHUNK = MEGABYTE
# The zipfile module unpacks all that it reads at once, whatever size the archive claims.
_ARCHIVE_CHUNK = 4096
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def text_chunks(path: Path, encoding: str | None, errors: str = "strict") -> Iterator[str]:
    """The text of a file, gzipped or not, in one of JSON's encodings or in the named one."""
    try:
        with ExitStack() as opened:
            file = opened.enter_context(path.open("rb"))
            packed_size = path.stat().st_size
            if packed_size > MAX_STREAM_BYTES:
                problem = f"is over the limit of {MAX_STREAM_BYTES >> 30} GB. Split it."
                raise InputError(problem, place=path)
            if file.peek(2).startswith(GZIP_SIGNATURE):
                file = io.BufferedReader(opened.enter_context(gzip.GzipFile(fileobj=file)))
            encoding = encoding or json.detect_encoding(file.peek(4))
            text = opened.enter_context(io.TextIOWrapper(file, encoding, errors))
            size = 0
            while chunk := text.read(_CHUNK):
                size += len(chunk)
                check_expansion(path, packed_size, size, MAX_STREAM_BYTES)
                yield chunk
    except FileNotFoundError:
        raise InputError("no such file. Check the path.", place=path) from None
    except (LookupError, UnicodeError):
        raise InputError(
            f'is not text in the encoding "{encoding}". Save it as UTF-8, or name its encoding '
            "with the option encoding.",
            place=path,
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file ({error}). Fetch it again.", place=path) from None
    except OSError as error:
        problem = f"cannot be read ({error.strerror}). Check the path."
        raise InputError(problem, place=path) from None


def opening_of(path: Path) -> str:
    """The start of a file's text, to tell its format by. Its reader will say if it is damaged."""
    try:
        return next(text_chunks(path, None, errors="replace"), "")
    except InputError:
        return ""


class Archive:
    """A ZIP file whose members are read into memory one by one, and never written to disk."""

    def __init__(self, file: zipfile.ZipFile, path: Path) -> None:
        self._file = file
        self._path = path
        self.names = list(dict.fromkeys(file.namelist()))
        """Of two members with one name, the later counts."""

    def text(self, name: str) -> str:
        member = self._file.getinfo(name)
        place = f"{self._path}, {name}"
        if member.file_size > MAX_RECORD_CHARACTERS:
            raise InputError(
                f"is over the limit of {MAX_RECORD_CHARACTERS // MEGABYTE} MB for one member. "
                "Write the log without images and attachments.",
                place=place,
            )
        if member.compress_type not in _METHODS:
            raise InputError("is packed in an unknown way. Use the original file.", place=place)
        pieces = []
        try:
            with self._file.open(member) as content:
                while piece := content.read(_ARCHIVE_CHUNK):
                    pieces.append(piece)
            return b"".join(pieces).decode()
        except _DAMAGE as error:
            raise InputError(f"is damaged ({error}). Fetch the file again.", place=place) from None


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        file = zipfile.ZipFile(path)
    except _DAMAGE:
        problem = "is not a whole ZIP archive. Fetch it again, once it has been written."
        raise InputError(problem, place=path) from None
    with file:
        size = sum(member.file_size for member in file.infolist())
        check_expansion(path, path.stat().st_size, size, MAX_STREAM_BYTES)
        yield Archive(file, path)
