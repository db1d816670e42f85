"""Word documents. Text is edited run by run, so its formatting stays."""

import copy
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from lxml import etree

from samecase.errors import InputError, Unfaithful
from samecase.files.documents import SMALLEST_LEGIBLE, Revision
from samecase.files.documents.changes import changes, spliced
from samecase.files.text import check_expansion

Element = etree._Element

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"
_TEXT_PARTS = ("header", "document", "footer", "footnotes", "endnotes", "comments")
_SPACES = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_NAMING_ATTRIBUTES = ("author", "descr", "title", "tooltip", "instr", "userId")
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)

Piece = tuple[str, Element | None]
"""Some text, and the element that holds it unless it only stands for layout."""


class Docx:
    def __init__(self, data: bytes, path: Path) -> None:
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                check_expansion(path, len(data), sum(each.file_size for each in archive.infolist()))
                self._parts = {name: archive.read(name) for name in archive.namelist()}
            self._trees = {
                name: etree.fromstring(content, _PARSER)
                for name, content in self._parts.items()
                if name.endswith((".xml", ".rels")) and content
            }
        except (zipfile.BadZipFile, etree.XMLSyntaxError, zlib.error, RuntimeError, EOFError):
            raise InputError("is a damaged DOCX file. Save it again.", place=path) from None
        names = [
            name
            for kind in _TEXT_PARTS
            for name in sorted(self._trees)
            if re.fullmatch(rf"word/{kind}\d*\.xml", name)
        ]
        if not names:
            raise InputError("is not a Word document. Save it as DOCX.", place=path)
        lines: list[list[Piece]] = []
        for name in names:
            # A text box is stored twice, the second time for old versions of Word.
            etree.strip_elements(self._trees[name], _FALLBACK, with_tail=False)
            lines += [line for line in _lines(self._trees[name]) if _text_of(line).strip()]
        self._pieces = [piece for line in lines for piece in (("\n", None), *line)][1:]
        self.text = _text_of(self._pieces)

    def unseen(self) -> list[bool]:
        """For each character, whether it is hidden, tiny, or white on no background."""
        return [
            holder is not None and _is_unseen(holder) for text, holder in self._pieces for _ in text
        ]

    def revised(self, revision: Revision) -> bytes:
        holders = [holder for text, holder in self._pieces for _ in text]
        splices, insertions = changes(self.text, revision.text)
        cells = spliced(list(self.text), [holder is not None for holder in holders], splices)
        ends = [match.start() for match in re.finditer(r"\n|\Z", self.text)]
        for insertion in [] if revision.disguise else insertions:
            added = "\n".join(insertion.lines)
            held = [at for at, holder in enumerate(holders) if holder is not None]
            if insertion.after < 0:
                cells[held[0]] = f"{added}\n{cells[held[0]]}"
            else:
                cells[max(at for at in held if at < ends[insertion.after] or at == held[0])] += (
                    f"\n{added}"
                )
        texts: dict[Element, str] = {}
        for holder, cell in zip(holders, cells, strict=True):
            if holder is not None:
                texts[holder] = texts.get(holder, "") + cell
        try:
            for holder, text in texts.items():
                _set_text(holder, text)
            if revision.disguise:
                lines = [line for insertion in insertions for line in insertion.lines]
                _add_unseen(list(texts)[-1], lines, revision.disguise)
            for name, tree in self._trees.items():
                _rename_unseen(tree, name, revision.rename)
        except ValueError:
            raise Unfaithful("the text has a character that XML cannot hold") from None
        return self._saved()

    def _saved(self) -> bytes:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in self._parts.items():
                if (tree := self._trees.get(name)) is not None:
                    content = etree.tostring(
                        tree, xml_declaration=True, encoding="UTF-8", standalone=True
                    )
                if "thumbnail" not in name:
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
        return file.getvalue()


def _text_of(pieces: list[Piece]) -> str:
    return "".join(text for text, _ in pieces)


def _lines(parent: Element) -> Iterator[list[Piece]]:
    for child in parent:
        if child.tag == f"{_W}p":
            boxes: list[Element] = []
            yield list(_pieces(child, boxes))
            for box in boxes:
                yield from _lines(box)
        elif child.tag == f"{_W}tr":
            yield from _row(child)
        elif child.tag != f"{_W}moveFrom":
            yield from _lines(child)


def _row(row: Element) -> Iterator[list[Piece]]:
    """A row of short cells is one line. Cells with more in them are columns, read in turn."""
    cells = [[line for line in _lines(cell) if _text_of(line).strip()] for cell in row]
    if any(len(lines) > 1 for lines in cells):
        yield from (line for lines in cells for line in lines)
    else:
        yield [piece for lines in cells for line in lines for piece in (("\t", None), *line)][1:]


def _pieces(parent: Element, boxes: list[Element]) -> Iterator[Piece]:
    for child in parent:
        if child.tag == f"{_W}t":
            yield child.text or "", child
        elif child.tag in _SPACES:
            yield _SPACES[str(child.tag)], None
        elif child.tag == f"{_W}txbxContent":
            boxes.append(child)
        elif child.tag not in (f"{_W}pPr", f"{_W}moveFrom"):
            yield from _pieces(child, boxes)


def _set_text(holder: Element, text: str) -> None:
    if text == holder.text:
        return
    holder.text, *more = text.split("\n")
    holder.set(_KEEP_SPACES, "preserve")
    for line in reversed(more):
        following = copy.copy(holder)
        following.text = line
        holder.addnext(following)
        holder.addnext(etree.Element(f"{_W}br"))


def _is_unseen(holder: Element) -> bool:
    def stated(name: str) -> str | None:
        found = holder.find(f"../{_W}rPr/{_W}{name}")
        return None if found is None else found.get(f"{_W}val", "true").lower()

    size = stated("sz") or ""
    if stated("vanish") in ("true", "1") or (size.isdigit() and int(size) < 2 * SMALLEST_LEGIBLE):
        return True
    if not re.fullmatch(r"(?:f[0-9a-f]){3}", stated("color") or ""):
        return False
    around = list(holder.iterancestors())
    fills = (
        shade.get(f"{_W}fill", "auto") for each in around for shade in each.findall(f"*/{_W}shd")
    )
    in_a_box = any(each.tag == f"{_W}txbxContent" for each in around)
    return not in_a_box and all(fill.lower() in ("auto", "ffffff") for fill in fills)


def _add_unseen(last: Element, lines: list[str], disguise: str) -> None:
    paragraph = next(last.iterancestors(f"{_W}p"))
    run = etree.SubElement(paragraph, f"{_W}r")
    name, value = ("color", "FFFFFF") if disguise == "white" else ("sz", "2")
    etree.SubElement(etree.SubElement(run, f"{_W}rPr"), f"{_W}{name}").set(f"{_W}val", value)
    _set_text(etree.SubElement(run, f"{_W}t"), "\n".join(["", *lines]))


def _rename_unseen(tree: Element, part: str, rename: Callable[[str], str]) -> None:
    """Properties, link targets, field codes and deleted text."""
    is_data = part.startswith(("docProps/", "customXml/"))
    for element in list(tree.iter(etree.Element)):
        if element.text and (is_data or element.tag in (f"{_W}instrText", f"{_W}delText")):
            element.text = rename(element.text)
        for key, value in element.items():
            if key.rpartition("}")[2] in _NAMING_ATTRIBUTES:
                element.set(key, rename(value))
        target = element.get("Target") or element.get("PartName") or ""
        if element.get("TargetMode") == "External":
            if (renamed := rename(unquote(target))) != unquote(target):
                element.set("Target", quote(renamed, safe=":/?#@&=+,;"))
        elif "thumbnail" in target:
            # The preview picture shows the old text.
            tree.remove(element)
