"""Writes a variant of a Word document, and checks that nothing else changed."""

from itertools import compress
from pathlib import Path
from typing import NamedTuple

from samecase.errors import Unfaithful
from samecase.files.documents import Revision
from samecase.files.documents.changes import changes, check_read_back
from samecase.files.documents.word.editing import Editor
from samecase.files.documents.word.hidden import hidden_characters
from samecase.files.documents.word.metadata import drop_preview, rename_outside_text
from samecase.files.documents.word.package import Element, Package
from samecase.files.documents.word.reading import Document, read_docx


class _Node(NamedTuple):
    """What one XML element says, apart from its children."""

    part: str
    tag: str
    attributes: dict[str, str]
    text: str


def revise_docx(data: bytes, path: Path, revision: Revision) -> bytes:
    document = read_docx(data, path)
    hidden = hidden_characters(document)
    splices, insertions = changes(document.text, revision.text)
    editor = Editor(document, hidden)
    try:
        drop_preview(document.package)
        rename_outside_text(document, revision.rename)
        before = _nodes(document.package)
        editor.apply(splices, insertions, revision.disguise)
    except ValueError:
        raise Unfaithful("the text has a character that XML cannot hold") from None
    result = document.package.saved()
    written = read_docx(result, path)
    check_read_back(revision.text, written.text)
    _check_rest_is_unchanged(before, document.package, editor.touched, written.package)
    if revision.disguise:
        added = "".join(line for insertion in insertions for line in insertion.lines)
        _check_is_hidden(added, written)
    return result


def _nodes(package: Package) -> dict[Element, _Node]:
    nodes = {}
    for part, tree in package.trees.items():
        for element in tree.iter():
            nodes[element] = _Node(
                part, str(element.tag), dict(element.items()), element.text or ""
            )
    return nodes


def _check_rest_is_unchanged(
    before: dict[Element, _Node], edited: Package, touched: set[Element], written: Package
) -> None:
    """There is no renderer for DOCX here, so the saved XML is compared in place of a picture."""
    expected = [node for element, node in before.items() if element not in touched]
    is_untouched = [element not in touched for element in _nodes(edited)]
    saved = list(_nodes(written).values())
    if len(saved) != len(is_untouched) or list(compress(saved, is_untouched)) != expected:
        raise Unfaithful("more than the edited runs changed when it was saved")


def _check_is_hidden(added: str, written: Document) -> None:
    hidden = "".join(compress(written.text, hidden_characters(written)))
    if "".join(added.split()) not in "".join(hidden.split()):
        raise Unfaithful("the added line would be seen, as its place has a background")
