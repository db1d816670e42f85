"""Edited cases as files, for systems that take files."""

import hashlib
import re
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from samecase.cases.case import Case
from samecase.edits.draft import Draft
from samecase.edits.renaming import TRIAL_PERSON, rename, rename_in_metadata
from samecase.files.documents import MAX_DOCUMENT_BYTES, Revision, is_document, revised
from samecase.files.text import read_bytes
from samecase.records.calls import Upload

_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


def upload_of(case: Case, start: Draft, edited: Draft, text: str, font: Path | None) -> Upload:
    """`start` is the case as it was read, and `text` is `edited` with its slots filled."""
    in_metadata: Callable[[str], str] = str
    if start.marks.name and edited.person.name != start.person.name:
        in_metadata = partial(rename_in_metadata, start.marks.name, edited.person)
    path = case.document or Path("case.json" if case.record else "case.txt")
    file_name = _NOT_IN_FILE_NAMES.sub("_", in_metadata(path.stem)) + path.suffix
    if not is_document(path):
        return Upload(file_name, "", text.encode)

    def content() -> bytes:
        other_name = rename(TRIAL_PERSON, start).render()
        font_data = _content(font) if font else None
        revision = Revision(text, in_metadata, other_name, font_data, edited.disguise)
        return revised(_content(path), path, revision)

    sources = [path, font] if font else [path]
    return Upload(file_name, "".join(map(_digest, sources)), content)


def _content(path: Path) -> bytes:
    return read_bytes(path, MAX_DOCUMENT_BYTES)


def _digest(path: Path) -> str:
    state = path.stat() if path.exists() else None
    return _digest_at(path, state and (state.st_mtime_ns, state.st_size))


@lru_cache(maxsize=256)
def _digest_at(path: Path, version: object) -> str:
    """`version` is only there to make the cache forget a file that has changed."""
    return hashlib.sha256(_content(path)).hexdigest()
