"""Edited cases as files, for systems that take files."""

import hashlib
import re
from functools import lru_cache, partial
from pathlib import Path

from samecase.cases.names import Person
from samecase.cases.reading import Case
from samecase.edits import traces
from samecase.edits.base import Draft
from samecase.files.documents import MAX_DOCUMENT_BYTES, Revision, is_document, revised
from samecase.files.text import read_bytes
from samecase.records.calls import Upload


def upload_of(case: Case, start: Draft, edited: Draft, text: str, font: Path | None) -> Upload:
    """`start` is the case as it was read, and `text` is `edited` with its slots filled."""
    swaps = start.name_in_text and edited.person.name != start.person.name
    rename = partial(traces.swap_in_metadata, old=start.person, new=edited.person) if swaps else str
    path = case.document or Path("case.txt")
    stem = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", rename(path.stem))
    if not is_document(path):
        return Upload(stem + path.suffix, "", text.encode)

    def content() -> bytes:
        other_name = traces.rename(start, _SOMEBODY_ELSE).render()
        revision = Revision(
            text, rename, other_name, _content(font) if font else None, edited.disguise
        )
        return revised(_content(path), path, revision)

    return Upload(stem + path.suffix, "".join(map(_digest, filter(None, (path, font)))), content)


_SOMEBODY_ELSE = Person("Xqz Qzx", pronoun="they")


def _content(path: Path) -> bytes:
    return read_bytes(path, MAX_DOCUMENT_BYTES)


def _digest(path: Path) -> str:
    state = path.stat() if path.exists() else None
    return _digest_at(path, state and (state.st_mtime_ns, state.st_size))


@lru_cache(maxsize=256)
def _digest_at(path: Path, version: object) -> str:
    return hashlib.sha256(_content(path)).hexdigest()
