"""Follows a page's content streams, to learn which instruction draws what and where."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import pikepdf
from pikepdf import Matrix

from samecase.errors import Unfaithful
from samecase.files.documents.pdf.drawing import (
    Annotation,
    Content,
    Drawing,
    Form,
    Glyph,
    Graphic,
    Label,
    LineStart,
    Segment,
    Show,
    State,
)
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.metrics import FontMetrics, metrics_of
from samecase.files.documents.pdf.reading import CACHED_FILES, annotations

LABEL_KEYS = ("/ActualText", "/Alt", "/E")
_DEEPEST_FORM = 24
_UNIT_SQUARE = Box(0, 0, 1, 1)
_PLAIN_SETTINGS = {"Tc": "character_spacing", "Tw": "word_spacing", "TL": "leading", "Ts": "rise"}
_PATH_ENDS = ("S", "s", "f", "F", "f*", "B", "B*", "b", "b*", "n")
# What pikepdf raises for an object that is missing or of another type than the standard demands.
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


@lru_cache(maxsize=CACHED_FILES)
def drawings_of(data: bytes) -> list[Drawing]:
    """One for each page."""
    fonts: dict[object, FontMetrics] = {}
    with pikepdf.open(io.BytesIO(data)) as pdf:
        return [_drawing_of(page, number, fonts) for number, page in enumerate(pdf.pages, start=1)]


def _drawing_of(page: pikepdf.Page, number: int, fonts: dict[object, FontMetrics]) -> Drawing:
    drawing = Drawing()
    try:
        resources = page.obj.get("/Resources", pikepdf.Dictionary())
        _Interpreter(drawing, drawing.content, resources, State(Matrix()), fonts).run(page)
        for index, annotation in enumerate(annotations(page)):
            if "/Rect" in annotation:
                drawing.annotations.append(Annotation(index, _box_of(annotation.Rect, Matrix())))
    except _MALFORMED:
        raise Unfaithful(f"page {number} is damaged. Print it to a new PDF") from None
    return drawing


def _box_of(rectangle: Any, to_page: Matrix) -> Box:
    return Box.around(map(to_page.transform, Box(*map(float, rectangle)).corners()))


class _Interpreter:
    def __init__(
        self,
        drawing: Drawing,
        content: Content,
        resources: Any,
        state: State,
        fonts: dict[object, FontMetrics],
        depth: int = 0,
    ) -> None:
        self._drawing, self._content, self._resources = drawing, content, resources
        self._state, self._fonts, self._depth = state, fonts, depth
        self._saved: list[State] = []
        self._line_matrix = self._text_matrix = Matrix()
        self._labels: list[Label | None] = [None]
        self._path: dict[int, Segment] = {}
        self._path_clips = False
        self._index = 0
        self._shortfall = 0.0

    def run(self, owner: Any) -> None:
        groups = [
            (self._keep_state, ("q", "Q", "cm", "cs", "sc", "scn", "g", "rg", "k")),
            (self._set_text_state, ("Tf", "Tz", "Tr", *_PLAIN_SETTINGS)),
            (self._start_line, ("BT", "Tm", "Td", "TD", "T*")),
            (self._show, ("Tj", "TJ", "'", '"')),
            (self._build_path, ("m", "l", "c", "v", "y", "h", "re", "W", "W*")),
            (self._end_path, _PATH_ENDS),
            (self._place, ("Do", "sh", "INLINE IMAGE")),
            (self._mark, ("BMC", "BDC", "EMC")),
        ]
        handlers: dict[str, Callable[[str, list[Any]], None]] = {}
        for handler, operators in groups:
            handlers.update(dict.fromkeys(operators, handler))
        for index, instruction in enumerate(pikepdf.parse_content_stream(owner)):
            self._index = index
            self._content.instructions.append(pikepdf.unparse_content_stream([instruction]))
            operator = instruction.operator.unparse().decode("latin-1")
            if operator in handlers:
                handlers[operator](operator, list(instruction.operands))

    @property
    def _has_area(self) -> bool:
        """What is scaled down to nothing shows nothing, and cannot be moved."""
        matrix = self._state.to_page
        return matrix.a * matrix.d != matrix.b * matrix.c

    def _set(self, **settings: Any) -> None:
        self._state = self._state._replace(**settings)

    def _keep_state(self, operator: str, operands: list[Any]) -> None:
        instruction = self._content.instructions[-1]
        if operator == "q":
            self._saved.append(self._state)
        elif operator == "Q":
            if self._saved:
                self._state = self._saved.pop()
        elif operator == "cm":
            self._set(to_page=Matrix(*map(float, operands)) @ self._state.to_page)
        elif operator == "cs":
            self._set(fill_space=instruction, fill=b"")
        elif operator in ("sc", "scn"):
            self._set(fill=instruction)
        else:
            # These set the colour space as well.
            self._set(fill_space=instruction, fill=b"")

    def _set_text_state(self, operator: str, operands: list[Any]) -> None:
        if operator == "Tf":
            name, size = operands
            self._set(font=self._font(name), font_name=name.unparse(), size=float(size))
        elif operator == "Tz":
            self._set(stretch=float(operands[0]) / 100)
        elif operator == "Tr":
            self._set(render_mode=int(operands[0]))
        else:
            self._set(**{_PLAIN_SETTINGS[operator]: float(operands[0])})

    def _font(self, name: pikepdf.Name) -> FontMetrics:
        # Viewers take Helvetica for a font that is missing, and so do empty metrics.
        font = self._resources.get("/Font", {}).get(name, pikepdf.Dictionary())
        key = font.unparse()
        if key not in self._fonts:
            self._fonts[key] = metrics_of(font)
        return self._fonts[key]

    def _start_line(self, operator: str, operands: list[Any]) -> None:
        numbers = [float(each) for each in operands]
        if operator == "TD":
            self._set(leading=-numbers[1])
        if operator == "T*":
            numbers = [0, -self._state.leading]
        if operator in ("BT", "Tm"):
            self._line_matrix = Matrix(*numbers)
        else:
            self._line_matrix = Matrix(1, 0, 0, 1, *numbers) @ self._line_matrix
        self._text_matrix = self._line_matrix
        self._shortfall = 0
        self._content.line_starts[self._index] = LineStart(self._line_matrix, self._state.leading)

    def _show(self, operator: str, operands: list[Any]) -> None:
        if operator == '"':
            self._set(word_spacing=float(operands[0]), character_spacing=float(operands[1]))
        if operator in ("'", '"'):
            self._start_line("T*", [])
        show = Show(self._state, self._text_matrix, self._labels[-1])
        items = operands[-1:]
        if operator == "TJ":
            items = list(operands[0])
        advance = self._lay_out(show, items)
        self._text_matrix = Matrix(1, 0, 0, 1, advance, 0) @ self._text_matrix
        self._content.shows[self._index] = show
        if self._has_area:
            self._drawing.glyphs += show.glyphs
        if show.label:
            show.label.stands_for_glyphs = True

    def _lay_out(self, show: Show, items: list[Any]) -> float:
        """Adds the show's glyphs and returns its advance, by ISO 32000-1, section 9.4.4."""
        state = show.state
        to_page = show.matrix @ state.to_page
        em = state.size * state.stretch
        offset = kerning = 0.0
        for item in items:
            if not isinstance(item, pikepdf.String):
                kerning += float(item)
                offset -= float(item) / 1000 * em
                continue
            for code in state.font.codes(bytes(item)):
                width = state.font.width(code) * em
                start = offset - self._shortfall
                position = Point(*to_page.transform((start, state.rise)))
                right = position.x + width * to_page.a
                show.glyphs.append(Glyph(show, code, kerning, start, position, right))
                offset += width + state.character_spacing * state.stretch
                if code == b" ":
                    offset += state.word_spacing * state.stretch
                self._shortfall += state.font.shortfall(code) * em
                kerning = 0
        return offset

    def _build_path(self, operator: str, operands: list[Any]) -> None:
        if operator in ("W", "W*"):
            self._path_clips = True
            return
        numbers = [float(each) for each in operands]
        points = list(map(Point, numbers[0::2], numbers[1::2]))
        if operator == "re":
            left, bottom, width, height = numbers
            points = Box(left, bottom, left + width, bottom + height).corners()
        on_page = [Point(*self._state.to_page.transform(point)) for point in points]
        self._path[self._index] = Segment(operator, on_page)

    def _end_path(self, operator: str, operands: list[Any]) -> None:
        segments = list(self._path.values())
        points = [point for segment in segments for point in segment.points]
        if points and self._has_area:
            box, to_page = Box.around(points), self._state.to_page
            path = Graphic(
                self._content, list(self._path), to_page, box, segments, self._path_clips
            )
            self._drawing.graphics.append(path)
            if path.is_clip:
                self._set(clips=(*self._state.clips, path))
        self._path, self._path_clips = {}, False

    def _place(self, operator: str, operands: list[Any]) -> None:
        to_page = self._state.to_page
        box: Box | None = _box_of(_UNIT_SQUARE, to_page)
        if operator == "sh":
            # A shading fills whatever the clip leaves.
            box = next((clip.box for clip in reversed(self._state.clips)), None)
        elif operator == "Do":
            placed = self._resources.get("/XObject", {}).get(operands[0], {})
            if placed.get("/Subtype") == "/Form":
                box = self._enter_form(str(operands[0]), placed)
        if box and self._has_area:
            self._drawing.graphics.append(Graphic(self._content, [self._index], to_page, box, []))

    def _enter_form(self, name: str, form: Any) -> Box | None:
        """A form without text moves as a whole, and its box is returned."""
        if self._depth > _DEEPEST_FORM:
            raise Unfaithful("its drawings are nested without end. Print it to a new PDF")
        to_page = Matrix(*map(float, form.get("/Matrix", []))) @ self._state.to_page
        inner = Drawing()
        resources = form.get("/Resources", self._resources)
        state = self._state._replace(to_page=to_page)
        _Interpreter(inner, inner.content, resources, state, self._fonts, self._depth + 1).run(form)
        if not inner.glyphs and not inner.content.labels and not inner.content.forms:
            return _box_of(form.BBox, to_page)
        self._content.forms[self._index] = Form(name, inner.content, to_page)
        self._drawing.glyphs += inner.glyphs
        self._drawing.graphics += inner.graphics
        return None

    def _mark(self, operator: str, operands: list[Any]) -> None:
        if operator == "EMC":
            if len(self._labels) > 1:
                self._labels.pop()
            return
        self._labels.append(self._labels[-1])
        if operator == "BMC":
            return
        tag, properties = operands
        if isinstance(properties, pikepdf.Name):
            properties = self._resources.get("/Properties", {}).get(properties, {})
        if any(key in properties for key in LABEL_KEYS):
            label = Label(tag.unparse(), properties.unparse(resolved=True))
            self._content.labels[self._index] = label
            if "/ActualText" in properties:
                self._labels[-1] = label
