"""Which text of a Word document is hidden, tiny, or white on no background."""

import re
from collections.abc import Iterator

from samecase.files.documents import SMALLEST_LEGIBLE
from samecase.files.documents.word.package import Element
from samecase.files.documents.word.reading import Document

_ON = ("true", "1", "on")
_NEARLY_WHITE = re.compile(r"(?:f[0-9a-f]){3}")
_NO_FILL = ("auto", "ffffff")
# A bare number counts half points. The Strict form may give points instead.
_SIZE = re.compile(r"(\d+(?:\.\d+)?)(pt)?")


def hidden_characters(document: Document) -> list[bool]:
    """One for each character of the text."""
    formats = _Formats(document)
    hidden = []
    for piece in document.pieces:
        is_hidden = False
        if piece.holder is not None and piece.holder.tag == f"{document.w}t":
            is_hidden = formats.hides(piece.holder)
        hidden += [is_hidden] * len(piece.text)
    return hidden


class _Formats:
    """Looks up a run's properties in the run, then in its styles, then in the defaults."""

    def __init__(self, document: Document) -> None:
        self._w = w = document.w
        self._styles: dict[str | None, Element] = {}
        self._defaults: list[Element] = []
        self._default_style: str | None = None
        self._page_has_colour = False
        self._has_floating_shapes = False
        for tree in document.package.trees.values():
            if next(tree.iter("{*}anchor", f"{w}pict"), None) is not None:
                self._has_floating_shapes = True
            for background in tree.iterfind(f"{w}background"):
                self._page_has_colour = background.get(f"{w}color", "auto").lower() not in _NO_FILL
        sheet = document.package.trees.get("word/styles.xml")
        if sheet is not None:
            self._defaults = sheet.findall(f"{w}docDefaults/{w}rPrDefault")
            for style in sheet.iterfind(f"{w}style"):
                self._styles[style.get(f"{w}styleId")] = style
                if style.get(f"{w}type") == "paragraph" and style.get(f"{w}default") in _ON:
                    self._default_style = style.get(f"{w}styleId")

    def hides(self, holder: Element) -> bool:
        sources = self._sources(holder)
        if self._stated("vanish", sources) in _ON or self._is_tiny(sources):
            return True
        if not _NEARLY_WHITE.fullmatch(self._stated("color", sources)):
            return False
        # A template's white title style goes with a banner that floats behind it.
        if self._has_floating_shapes and not self._stated("color", sources[:1]):
            return False
        return not self._may_have_background(holder, sources)

    def _sources(self, holder: Element) -> list[Element]:
        """The elements that may hold its run properties, the most binding first."""
        w = self._w
        run = next(holder.iterancestors())
        paragraph = next(holder.iterancestors(f"{w}p"))
        run_style = self._value(run.find(f"{w}rPr/{w}rStyle"))
        paragraph_style = self._value(paragraph.find(f"{w}pPr/{w}pStyle")) or self._default_style
        return [run, *self._lineage(run_style), *self._lineage(paragraph_style), *self._defaults]

    def _lineage(self, style_id: str | None) -> Iterator[Element]:
        seen = set()
        while style_id and style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = self._value(self._styles[style_id].find(f"{self._w}basedOn"))

    def _value(self, element: Element | None) -> str | None:
        if element is None:
            return None
        return element.get(f"{self._w}val", "true")

    def _stated(self, name: str, sources: list[Element]) -> str:
        for source in sources:
            value = self._value(source.find(f"{self._w}rPr/{self._w}{name}"))
            if value is not None:
                return value.lower()
        return ""

    def _is_tiny(self, sources: list[Element]) -> bool:
        size = _SIZE.fullmatch(self._stated("sz", sources))
        if not size:
            return False
        if size[2]:
            return float(size[1]) < SMALLEST_LEGIBLE
        return float(size[1]) / 2 < SMALLEST_LEGIBLE

    def _may_have_background(self, holder: Element, sources: list[Element]) -> bool:
        w = self._w
        if self._page_has_colour or self._stated("highlight", sources) not in ("", "none", "white"):
            return True
        if next(holder.iterancestors(f"{w}txbxContent"), None) is not None:
            return True
        shades = [shade for source in sources for shade in source.iter(f"{w}shd")]
        for parent in holder.iterancestors(f"{w}p", f"{w}tc", f"{w}tbl"):
            # An element's properties are its first child.
            shades += parent[0].findall(f"{w}shd")
            for style in self._lineage(self._value(parent[0].find(f"{w}tblStyle"))):
                shades += style.iter(f"{w}shd")
        return any(shade.get(f"{w}fill", "auto").lower() not in _NO_FILL for shade in shades)
