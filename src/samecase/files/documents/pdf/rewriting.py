"""Writes planned edits into a PDF. Every other instruction stays as it is."""

from collections import defaultdict
from typing import Any

import pikepdf
from pikepdf import Dictionary

from samecase.files.documents import Rename
from samecase.files.documents.pdf import instructions
from samecase.files.documents.pdf.drawing import Content, Drawing, Form, Label
from samecase.files.documents.pdf.edits import PageEdits
from samecase.files.documents.pdf.embedding import embed
from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.interpreting import LABEL_KEYS
from samecase.files.documents.pdf.reading import annotations
from samecase.files.documents.pdf.typefaces import Typeface

_Reference = tuple[int, int]


def rewrite(
    pdf: pikepdf.Pdf, drawings: list[Drawing], edits: list[PageEdits], rename: Rename
) -> None:
    letters: dict[Typeface, set[str]] = defaultdict(set)
    for page_edits in edits:
        for text in page_edits.new_texts():
            if isinstance(text.lettering.font, Typeface):
                letters[text.lettering.font].update(text.lettering.text)
    fonts = {typeface: embed(pdf, typeface, used) for typeface, used in letters.items()}
    copied: set[_Reference] = set()
    kept: set[_Reference] = set()
    for page, drawing, page_edits in zip(pdf.pages, drawings, edits, strict=True):
        writer = _PageWriter(pdf, page, page_edits, fonts, rename)
        writer.write(drawing)
        copied |= writer.forms_copied
        kept |= writer.forms_kept
    # Shared resources and the tag tree still refer to the originals, which hold the old text.
    for reference in copied - kept:
        pdf.get_object(reference).write(b"")


class _PageWriter:
    def __init__(
        self,
        pdf: pikepdf.Pdf,
        page: pikepdf.Page,
        edits: PageEdits,
        fonts: dict[Typeface, pikepdf.Object],
        rename: Rename,
    ) -> None:
        self.forms_copied: set[_Reference] = set()
        self.forms_kept: set[_Reference] = set()
        self._pdf, self._page, self._edits = pdf, page, edits
        self._fonts, self._rename = fonts, rename
        glyphs = (*edits.removed, *edits.moved, *edits.before, *edits.after)
        self._edited_shows = {glyph.show for glyph in glyphs}
        self._stale_labels = {glyph.show.label for glyph in edits.removed}
        self._needs_opacity = any(text.is_beside_transparent for text in edits.new_texts())
        self._reshaped: dict[Content, dict[int, bytes]] = defaultdict(dict)
        for graphic, reshaping in edits.graphics.items():
            first, *rest = graphic.indexes
            self._reshaped[graphic.content][first] = instructions.reshaped(graphic, reshaping)
            self._reshaped[graphic.content].update(dict.fromkeys(rest, b""))

    def write(self, drawing: Drawing) -> None:
        resources = _copy_of(self._page.obj.get("/Resources", Dictionary()))
        stream = self._rewritten(drawing.content, resources)
        if stream is not None:
            self._page.obj.Contents = self._pdf.make_stream(stream)
            self._page.obj.Resources = resources
        listed = annotations(self._page)
        for annotation, move in self._edits.annotations.items():
            link = listed[annotation.index_on_page]
            link.Rect = list(Box.around(map(move, annotation.box.corners())))
            if link.get("/Subtype") == "/Link" and "/QuadPoints" in link:
                del link["/QuadPoints"]

    def _rewritten(self, content: Content, resources: Dictionary) -> bytes | None:
        """None if nothing in it changes. What new instructions need is added to `resources`."""
        replaced = self._reshaped[content] | self._text_instructions(content, resources)
        for index, label in content.labels.items():
            relabelled = self._relabelled(label)
            if relabelled:
                replaced[index] = relabelled
        for index, form in content.forms.items():
            copy = self._rewritten_form(form, resources)
            if copy is not None:
                replaced[index] = f"{_add(resources, '/XObject', copy)} Do".encode()
        if not replaced:
            return None
        if self._needs_opacity:
            states = resources.get("/ExtGState", Dictionary())
            states[instructions.OPAQUE] = Dictionary(ca=1)
            states[instructions.TRANSPARENT] = Dictionary(ca=0)
            resources.ExtGState = states
        numbered = enumerate(content.instructions)
        return b"\n".join(replaced.get(index, old) for index, old in numbered)

    def _text_instructions(self, content: Content, resources: Dictionary) -> dict[int, bytes]:
        font_names: dict[Typeface, str] = {}

        def name_font(typeface: Typeface) -> str:
            if typeface not in font_names:
                font_names[typeface] = _add(resources, "/Font", self._fonts[typeface])
            return font_names[typeface]

        replaced = {}
        # An edit sets the text matrix, so what follows it cannot count on where the pen was.
        pen_is_lost = False
        for index, old in enumerate(content.instructions):
            show, line_start = content.shows.get(index), content.line_starts.get(index)
            if show and (pen_is_lost or show in self._edited_shows):
                # The operator " sets these two as it shows its text.
                parts = [
                    instructions.instruction("Tw", show.state.word_spacing),
                    instructions.instruction("Tc", show.state.character_spacing),
                    *instructions.edited_show(show, self._edits, name_font),
                ]
                replaced[index] = b"\n".join(parts)
                pen_is_lost = True
            elif line_start and pen_is_lost:
                if old != b"BT":
                    leading = instructions.instruction("TL", line_start.leading)
                    replaced[index] = leading + b" " + instructions.text_matrix(line_start.matrix)
                pen_is_lost = False
        return replaced

    def _relabelled(self, label: Label) -> bytes | None:
        try:
            properties = pikepdf.Object.parse(label.properties)
        except (pikepdf.PdfError, RuntimeError):
            # It refers to other objects, so it is a resource, and is renamed with the metadata.
            return None
        unchanged = properties.unparse()
        for key in LABEL_KEYS:
            if key == "/ActualText" and label.stands_for_glyphs:
                if label in self._stale_labels:
                    del properties[key]
            elif key in properties and self._rename(str(properties[key])) != str(properties[key]):
                properties[key] = self._rename(str(properties[key]))
        if properties.unparse() == unchanged:
            return None
        return b" ".join([label.tag, properties.unparse(), b"BDC"])

    def _rewritten_form(self, form: Form, outer: Dictionary) -> pikepdf.Object | None:
        """A copy, because the same form may be drawn elsewhere with other edits or none."""
        original = outer.XObject[form.name]
        resources = _copy_of(original.get("/Resources", outer))
        stream = self._rewritten(form.content, resources)
        if stream is None:
            self.forms_kept.add(original.objgen)
            return None
        self.forms_copied.add(original.objgen)
        copy = self._pdf.make_stream(stream)
        for key, value in original.items():
            if key not in ("/Length", "/Filter", "/DecodeParms"):
                copy[key] = value
        copy.Resources = resources
        # A form cuts off what lies outside its box, which is often drawn tightly around its text.
        box = Box.around(Box(*map(float, original.BBox)).corners())
        to_form = form.to_page.inverse()
        for zone in self._edits.zones:
            box = box.union(Box.around(map(to_form.transform, zone.corners())))
        copy.BBox = list(box)
        return copy


def _copy_of(resources: Any) -> Dictionary:
    """Pages and forms may share their resources, and each needs its own additions."""
    copy = Dictionary(resources)
    for kind in ("/Font", "/XObject", "/ExtGState"):
        if kind in copy:
            copy[kind] = Dictionary(resources[kind])
    return copy


def _add(resources: Dictionary, kind: str, resource: pikepdf.Object) -> str:
    if kind not in resources:
        resources[kind] = Dictionary()
    number = len(resources[kind])
    while f"/Edit{number}" in resources[kind]:
        number += 1
    resources[kind][f"/Edit{number}"] = resource
    return f"/Edit{number}"
