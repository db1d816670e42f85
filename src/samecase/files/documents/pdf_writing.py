"""Sets the changed stretches of a PDF anew, in place, and leaves the rest as it is.

An embedded font holds only the letters that the document used, so new text is set in the closest
standard font. The stretches that hold the name are set anew in every variant, the baseline too, so
that the font never tells them apart.
"""

import ctypes
import io
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pikepdf
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from samecase.errors import Unfaithful
from samecase.files.documents import Revision
from samecase.files.documents.changes import Insertion, changes, spliced
from samecase.files.documents.pdf_reading import ONE_AT_A_TIME, Glyph, Layout, Style, read_pdf

_NARROWEST = 0.55
_LEADING = 1.25
_PAGE_EDGE = 8.0


@dataclass(frozen=True)
class _Stretch:
    """Text to be set from a glyph's place onwards."""

    at: Glyph
    runs: list[tuple[str, Style]]
    index: int
    """Its place in the page's drawing order, which is the order that parsers read in."""


def revise_pdf(data: bytes, path: Path, revision: Revision) -> bytes:
    layout = read_pdf(data, path)
    splices, insertions = changes(layout.text, revision.text)
    cells = spliced(list(layout.text), [glyph is not None for glyph in layout.glyphs], splices)
    changed = {at for at, cell in enumerate(cells) if cell != layout.text[at]}
    for name in changes(layout.text, revision.other_name)[0]:
        changed.update(range(name.start, name.end))
    spans = _with_shared_objects(layout, changed)
    file = io.BytesIO()
    with ONE_AT_A_TIME, pdfium.PdfDocument(data) as document:
        setter = _Setter(document, revision.font)
        for number, page in enumerate(document):
            own = [span for span in spans if span[0][1].page == number]
            added = [each for each in _places(layout, insertions) if each[0].page == number]
            if own or added:
                _revise_page(page, setter, layout, cells, own, added, revision.disguise)
        document.save(file)
    return _with_renamed_metadata(file, revision.rename)


Span = list[tuple[int, Glyph]]
"""The characters of a line between two wide gaps, by their offset in the text."""


def _with_shared_objects(layout: Layout, changed: set[int]) -> list[Span]:
    """The spans with a change, and those that lose glyphs when these spans' objects go."""
    worded = {
        (g.page, g.owner)
        for g, c in zip(layout.glyphs, layout.text, strict=True)
        if g and c.isalnum()
    }

    def kind(cell: tuple[int, Glyph | None]) -> bool:
        # An icon or a bullet in a font of its own stays where it is.
        at, glyph = cell
        return glyph is not None and (
            (glyph.page, glyph.owner) in worded or _is_western(layout.text[at])
        )

    groups = itertools.groupby(enumerate(layout.glyphs), kind)
    rest = [[(at, glyph) for at, glyph in group if glyph] for wanted, group in groups if wanted]
    chosen: list[Span] = []
    owners: set[tuple[int, int]] = set()
    while more := [
        s for s in rest if any(at in changed or (g.page, g.owner) in owners for at, g in s)
    ]:
        chosen, rest = chosen + more, [span for span in rest if span not in more]
        owners |= {(glyph.page, glyph.owner) for span in more for _, glyph in span}
    return chosen


def _is_western(text: str) -> bool:
    return text.encode("cp1252", "ignore").decode("cp1252") == text


def _places(
    layout: Layout, insertions: Sequence[Insertion]
) -> Iterator[tuple[Glyph, int, list[str], bool]]:
    """For added lines: the first glyph and last object of the line that they follow or head."""
    groups = itertools.groupby(
        zip(layout.text, layout.glyphs, strict=True), lambda cell: cell[0] == "\n"
    )
    lines = [[glyph for _, glyph in group if glyph] for is_break, group in groups if not is_break]
    for insertion in insertions:
        line = lines[max(0, insertion.after)]
        index = max(glyph.owner for glyph in line) + 1 if insertion.after >= 0 else line[0].owner
        first = line[0] if insertion.after < 0 else line[-1]._replace(left=line[0].left)
        yield first, index, insertion.lines, insertion.after < 0


def _revise_page(
    page: Any,
    setter: "_Setter",
    layout: Layout,
    cells: list[str],
    spans: list[Span],
    added: list[tuple[Glyph, int, list[str], bool]],
    disguise: str | None,
) -> None:
    glyphs = [glyph for span in spans for _, glyph in span] + [each[0] for each in added]
    if obstacle := next((glyph.style.obstacle for glyph in glyphs if glyph.style.obstacle), None):
        raise Unfaithful(obstacle)
    on_page = [glyph for glyph in layout.glyphs if glyph and glyph.page == glyphs[0].page]
    body = Counter(glyph.style for glyph in on_page).most_common(1)[0][0]
    leading = _LEADING * body.size
    if disguise:
        body = body._replace(colour=(255,) * 4) if disguise == "white" else body._replace(size=1.0)

    def drop(height: float) -> float:
        """How far what stood at this height moves down to make room."""
        return sum(
            leading * len(lines)
            for at, _, lines, top in added
            if not top and at.baseline > height + 1
        )

    _make_room(page, drop, {glyph.owner: glyph.baseline for glyph in on_page})
    placed = []
    for span in sorted(spans, key=lambda span: span[0][0]):
        runs = itertools.groupby(span, lambda cell: cell[1].style)
        first, last = span[0][1], span[-1][1]
        beside = (
            g.left
            for g in on_page
            if abs(g.baseline - first.baseline) < 0.7 * first.style.size
            and g.left > last.left + 0.1
        )
        limit = (
            min(beside, default=page.get_width() - _PAGE_EDGE + first.style.size / 2)
            - first.style.size / 2
        )
        texts = [("".join(cells[at] for at, _ in run), style) for style, run in runs]
        at = first._replace(
            baseline=first.baseline - drop(first.baseline), right=max(limit, last.right)
        )
        placed.append(_Stretch(at, texts, first.owner))
    for first, index, lines, top in added:
        start = (
            first.baseline + first.style.size + leading * len(lines)
            if top
            else first.baseline - drop(first.baseline)
        )
        for number, line in enumerate(lines, start=1):
            at = first._replace(
                baseline=start - leading * number, right=page.get_width() - _PAGE_EDGE
            )
            placed.append(_Stretch(at, [(line, body)], index))
    if not all(0 < each.at.baseline < page.get_height() - body.size for each in placed):
        raise Unfaithful("the page has no room for another line")
    gone = [
        raw.FPDFPage_GetObject(page, index)
        for index in {g.owner for span in spans for _, g in span}
    ]
    for stretch in sorted(placed, key=lambda each: (each.index, -each.at.baseline))[::-1]:
        for made in reversed(setter.objects(stretch)):
            raw.FPDFPage_InsertObjectAtIndex(page, made, stretch.index)
    for old in gone:
        raw.FPDFPage_RemoveObject(page, old)
        raw.FPDFPageObj_Destroy(old)
    page.gen_content()


def _make_room(page: Any, drop: Callable[[float], float], baselines: dict[int, float]) -> None:
    for index, drawn in enumerate(page.get_objects(max_depth=1)):
        _, bottom, _, top = drawn.get_bounds()
        if distance := drop(baselines.get(index, top)):
            if bottom - distance < 0 and index in baselines:
                raise Unfaithful("the page has no room for another line")
            raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, 0, -distance)
            raw.FPDFPageObj_TransformClipPath(drawn, 1, 0, 0, 1, 0, -distance)
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        link, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        if raw.FPDFAnnot_GetRect(link, box) and (distance := drop(max(box.top, box.bottom))):
            box.top, box.bottom = box.top - distance, box.bottom - distance
            raw.FPDFAnnot_SetRect(link, box)
        raw.FPDFPage_CloseAnnot(link)


class _Setter:
    def __init__(self, document: Any, font: bytes | None) -> None:
        self._document, self._own_font = document, font
        self._fonts: dict[str, Any] = {}

    def objects(self, stretch: _Stretch) -> list[Any]:
        """Text objects in place, narrowed if they would run into what stands to their right."""
        runs = [(text, style) for text, style in stretch.runs if text]
        widths = [self._width(text, style) for text, style in runs]
        narrowing = min(1.0, (stretch.at.right - stretch.at.left) / max(sum(widths), 1e-9))
        if narrowing < _NARROWEST:
            raise Unfaithful("the new text does not fit on its line")
        objects, left = [], stretch.at.left
        for (text, style), width in zip(runs, widths, strict=True):
            made = raw.FPDFPageObj_CreateTextObj(self._document, self._font(style), style.size)
            wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
            raw.FPDFText_SetText(made, ctypes.cast(wide, raw.FPDF_WIDESTRING))
            raw.FPDFPageObj_SetFillColor(made, *style.colour)
            raw.FPDFPageObj_Transform(made, narrowing, 0, 0, 1, left, stretch.at.baseline)
            objects.append(made)
            left += width * narrowing
        return objects

    def _width(self, text: str, style: Style) -> float:
        if not self._own_font and not _is_western(text):
            letter = next(letter for letter in text if not _is_western(letter))
            raise Unfaithful(
                f'the standard fonts lack "{letter}"; name one that has it as cases.font'
            )
        width, total = ctypes.c_float(), 0.0
        for letter in text:
            raw.FPDFFont_GetGlyphWidth(self._font(style), ord(letter), style.size, width)
            total += width.value
        return total

    def _font(self, style: Style) -> Any:
        name = "own" if self._own_font else style.font
        if name not in self._fonts:
            if font := self._own_font:
                content = (ctypes.c_uint8 * len(font)).from_buffer_copy(font)
                loaded = raw.FPDFText_LoadFont(
                    self._document, content, len(font), raw.FPDF_FONT_TRUETYPE, True
                )
            else:
                loaded = raw.FPDFText_LoadStandardFont(self._document, name.encode())
            if not loaded:
                raise Unfaithful("the font is not a TrueType file")
            self._fonts[name] = loaded
        return self._fonts[name]


def _with_renamed_metadata(file: io.BytesIO, rename: Callable[[str], str]) -> bytes:
    """Every string outside the pages' drawing: properties, links, bookmarks and tags."""

    def visit(container: Any) -> None:
        pairs = enumerate(container) if isinstance(container, pikepdf.Array) else container.items()
        for key, value in list(pairs):
            if isinstance(value, pikepdf.String):
                if (renamed := rename(str(value))) != str(value):
                    container[key] = pikepdf.String(renamed)
            elif isinstance(value, pikepdf.Array | pikepdf.Dictionary) and not value.is_indirect:
                visit(value)

    result = io.BytesIO()
    try:
        with pikepdf.open(file) as pdf:
            for each in pdf.objects:
                if isinstance(each, pikepdf.Array | pikepdf.Dictionary):
                    visit(each)
                elif isinstance(each, pikepdf.String) and rename(str(each)) != str(each):
                    pdf._replace_object(each.objgen, pikepdf.String(rename(str(each))))
                elif isinstance(each, pikepdf.Stream) and each.get("/Type") == "/Metadata":
                    each.write(rename(each.read_bytes().decode(errors="replace")).encode())
            if "/ID" in pdf.trailer:
                del pdf.trailer["/ID"]
            pdf.save(result, deterministic_id=True, fix_metadata_version=False)
    except pikepdf.PdfError as error:
        raise Unfaithful(f"its structure is damaged ({error})") from None
    return result.getvalue()
