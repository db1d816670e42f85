"""Changes a Word document's text run by run, so that its formatting stays."""

import copy
from collections import defaultdict

from lxml import etree

from samecase.files.documents import Disguise
from samecase.files.documents.changes import Insertion, Splice, line_starts, spliced
from samecase.files.documents.word.package import Element
from samecase.files.documents.word.reading import Document

_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"
_DISGUISES = {"white": ("color", "FFFFFF"), "tiny": ("sz", "2")}
# A paragraph that holds any of these matters even without text.
_MORE_THAN_TEXT = (
    *("drawing", "pict", "object", "sectPr", "fldChar", "bookmarkStart", "bookmarkEnd"),
    *("commentReference", "footnoteReference", "endnoteReference"),
)
_NOT_COPIED = ("numPr", "sectPr", "pageBreakBefore", "framePr")


class Editor:
    def __init__(self, document: Document, hidden: list[bool]) -> None:
        self.touched: set[Element] = set()
        """Every element that was changed, added or removed on purpose."""
        self._document = document
        self._w = document.w
        self._holders = document.holders()
        self._starts = line_starts(document.text)
        self._plain_text = self._longest_plain_text(hidden)

    def apply(
        self, splices: list[Splice], insertions: list[Insertion], disguise: Disguise | None
    ) -> None:
        for insertion in insertions:
            self._insert(insertion, disguise)
        cells = spliced(self._document.text, self._editable(splices), splices)
        changed_paragraphs = {}
        start = 0
        for old, holder in self._document.pieces:
            new = "".join(cells[start : start + len(old)])
            start += len(old)
            if holder is not None and new != old:
                changed_paragraphs[self._paragraph_of(holder)] = True
                self._set_text(holder, new)
        for paragraph in changed_paragraphs:
            self._remove_if_empty(paragraph)

    def _editable(self, splices: list[Splice]) -> list[bool]:
        """Tabs and line breaks stay, unless they are deleted with the words around them."""
        text = self._document.text
        editable = [
            holder is not None and (holder.tag == f"{self._w}t" or letter == "-")
            for letter, holder in zip(text, self._holders, strict=True)
        ]
        for splice in splices:
            if not splice.text:
                for at in range(splice.start, splice.end):
                    editable[at] = self._holders[at] is not None
        return editable

    def _set_text(self, holder: Element, text: str) -> None:
        holder.clear(keep_tail=True)
        holder.tag = f"{self._w}t"
        holder.text = text
        holder.set(_KEEP_SPACES, "preserve")
        self.touched.add(holder)

    def _paragraph_of(self, holder: Element) -> Element:
        return next(holder.iterancestors(f"{self._w}p"))

    def _remove_if_empty(self, paragraph: Element) -> None:
        """A deleted line would otherwise leave its bullet behind."""
        w = self._w
        if any((holder.text or "").strip() for holder in paragraph.iter(f"{w}t")):
            return
        if next(paragraph.iter(*(w + name for name in _MORE_THAN_TEXT)), None) is not None:
            return
        # A cell must end in a paragraph, and two tables need one between them.
        neighbours = (paragraph.getprevious(), paragraph.getnext())
        tags = [each.tag for each in neighbours if each is not None]
        if f"{w}p" in tags:
            self.touched.update(paragraph.iter())
            next(paragraph.iterancestors()).remove(paragraph)

    def _longest_plain_text(self, hidden: list[bool]) -> dict[Element | None, Element]:
        """For the body and each cell or box, the text whose look an added line there takes."""
        candidates = defaultdict(list)
        start = 0
        for text, holder in self._document.pieces:
            if holder is not None and text.strip() and not hidden[start]:
                candidates[self._paragraph_of(holder).getparent()].append(holder)
            start += len(text)
        return {parent: max(holders, key=self._plainness) for parent, holders in candidates.items()}

    def _plainness(self, holder: Element) -> tuple[bool, int]:
        return not self._is_listed(self._paragraph_of(holder)), len(holder.text or "")

    def _is_listed(self, paragraph: Element) -> bool:
        w = self._w
        style = paragraph.find(f"{w}pPr/{w}pStyle")
        has_list_style = style is not None and "list" in style.get(f"{w}val", "").lower()
        return has_list_style or paragraph.find(f"{w}pPr/{w}numPr") is not None

    def _insert(self, insertion: Insertion, disguise: Disguise | None) -> None:
        if insertion.after < 0:
            first = next(holder for holder in self._holders if holder is not None)
            anchor = self._paragraph_of(first)
            # A text box is read after the paragraph that it hangs on, so this still comes first.
            for line in insertion.lines:
                anchor.addprevious(self._new_paragraph(line, anchor, disguise))
            return
        last = self._starts[insertion.after + 1] - 2
        holder = self._holders[last]
        if holder is None:
            # The line is empty, so it is known by the break that ends it.
            holder = self._holders[last + 1]
        assert holder is not None
        anchor = self._paragraph_of(holder)
        goes_on = last + 1 < len(self._holders) and self._holders[last + 1] is not None
        if goes_on or anchor.find(f".//{self._w}txbxContent") is not None:
            self._break_after(holder, insertion.lines)
            return
        for line in reversed(insertion.lines):
            anchor.addnext(self._new_paragraph(line, anchor, disguise))

    def _break_after(self, holder: Element, lines: list[str]) -> None:
        for line in reversed(lines):
            line_break, text = etree.Element(f"{self._w}br"), etree.Element(f"{self._w}t")
            self._set_text(text, line)
            holder.addnext(text)
            holder.addnext(line_break)
            self.touched.add(line_break)

    def _new_paragraph(self, line: str, beside: Element, disguise: Disguise | None) -> Element:
        w = self._w
        paragraph, run = etree.Element(f"{w}p"), etree.Element(f"{w}r")
        model = self._plain_text.get(beside.getparent())
        if model is not None and not self._is_listed(self._paragraph_of(model)):
            paragraph.extend(copy.deepcopy(self._paragraph_of(model).findall(f"{w}pPr")))
            etree.strip_elements(paragraph, *(w + name for name in _NOT_COPIED))
        if disguise:
            name, value = _DISGUISES[disguise]
            etree.SubElement(etree.SubElement(run, f"{w}rPr"), w + name).set(f"{w}val", value)
        elif model is not None:
            run.extend(copy.deepcopy(model.findall(f"../{w}rPr")))
        self._set_text(etree.SubElement(run, f"{w}t"), line)
        paragraph.append(run)
        self.touched.update(paragraph.iter())
        return paragraph
