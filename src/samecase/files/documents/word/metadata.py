"""Swaps the name wherever a Word document holds it outside the text that is read."""

from itertools import accumulate, pairwise
from urllib.parse import quote, unquote

from lxml import etree

from samecase.files.documents import Rename
from samecase.files.documents.changes import changes, spliced
from samecase.files.documents.word.package import Element, Package, local_name
from samecase.files.documents.word.reading import Document

# Other attributes name styles and fonts, which must stay even for a Mr Black or a Ms Roman.
_NAMING_ATTRIBUTES = {
    *("author", "initials", "userId", "displayName"),
    *("descr", "title", "alt", "string"),
    *("tooltip", "instr", "anchor", "href"),
}
_ATTRIBUTES_BY_ELEMENT = {
    **dict.fromkeys(("bookmarkStart", "docPr", "cNvPr"), ("name",)),
    **dict.fromkeys(("alias", "tag", "docVar", "default", "listEntry", "tblCaption"), ("val",)),
    **dict.fromkeys(("tblDescription", "statusText", "helpText"), ("val",)),
    "listItem": ("displayText", "value"),
}
_DATA_PARTS = ("docProps/", "customXml/")
_TEXT_ELEMENTS = ("t", "delText", "instrText", "delInstrText", "v")


def rename_outside_text(document: Document, rename: Rename) -> None:
    """Properties, links, field codes, deleted text, diagrams and building blocks."""
    was_read = {piece.holder for piece in document.pieces}
    for part, tree in document.package.trees.items():
        unread: dict[tuple[Element | None, str], list[Element]] = {}
        for element in tree.iter(etree.Element):
            _rename_attributes(element, rename)
            if not element.text or element in was_read:
                continue
            if part.startswith(_DATA_PARTS):
                element.text = rename(element.text)
            elif local_name(element) in _TEXT_ELEMENTS:
                paragraph = next(element.iterancestors("{*}p"), element)
                unread.setdefault((paragraph, local_name(element)), []).append(element)
        for elements in unread.values():
            _rename_across(elements, rename)


def drop_preview(package: Package) -> None:
    """The preview picture shows the old text."""
    for name in [name for name in package.parts if "thumbnail" in name]:
        del package.parts[name]
        package.trees.pop(name, None)
    for tree in package.trees.values():
        for entry in list(tree):
            target = entry.get("Target") or entry.get("PartName") or ""
            if "thumbnail" in target and entry.get("TargetMode") != "External":
                tree.remove(entry)


def _rename_attributes(element: Element, rename: Rename) -> None:
    own = _ATTRIBUTES_BY_ELEMENT.get(local_name(element), ())
    for key, value in element.items():
        name = key.rpartition("}")[2]
        if name in _NAMING_ATTRIBUTES or name in own:
            element.set(key, rename(value))
    if element.get("TargetMode") == "External":
        target = unquote(element.get("Target", ""))
        if rename(target) != target:
            element.set("Target", quote(rename(target), safe=":/?#@&=+,;"))


def _rename_across(elements: list[Element], rename: Rename) -> None:
    """Word splits text into runs anywhere, also in the middle of a name."""
    texts = [element.text or "" for element in elements]
    whole = rename("".join(texts))
    renamed = [rename(text) for text in texts]
    if "".join(renamed) != whole:
        renamed = _cut_like(texts, whole)
    for element, text in zip(elements, renamed, strict=True):
        element.text = text


def _cut_like(pieces: list[str], whole: str) -> list[str]:
    """Each piece with its own share of the changes, as one paragraph may hold several fields."""
    old = "".join(pieces)
    cells = spliced(old, [True] * len(old), changes(old, whole)[0])
    ends = [0, *accumulate(map(len, pieces))]
    return ["".join(cells[start:end]) for start, end in pairwise(ends)]
