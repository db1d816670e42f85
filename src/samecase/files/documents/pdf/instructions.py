"""Spells planned edits as content stream instructions."""

from collections.abc import Callable
from itertools import groupby

from pikepdf import Matrix

from samecase.files.documents.pdf.drawing import Glyph, Graphic, Segment, Show
from samecase.files.documents.pdf.edits import NewText, PageEdits, Reshaping
from samecase.files.documents.pdf.embedding import encode
from samecase.files.documents.pdf.geometry import Box, Point
from samecase.files.documents.pdf.typefaces import Typeface

OPAQUE = "/EditOpaque"
TRANSPARENT = "/EditTransparent"
FontNamer = Callable[[Typeface], str]


def instruction(operator: str, *numbers: float) -> bytes:
    # PDF has no exponents.
    spelt = [f"{number:.7f}".rstrip("0").rstrip(".") for number in numbers]
    return " ".join([*spelt, operator]).encode()


def text_matrix(matrix: Matrix) -> bytes:
    return instruction("Tm", *matrix.shorthand)


def edited_show(show: Show, edits: PageEdits, name_font: FontNamer) -> list[bytes]:
    """Glyphs that stay keep their codes, so ligatures and symbols need not be understood."""
    result = []
    kept: list[Glyph] = []
    for glyph in show.glyphs:
        if glyph in edits.before or glyph in edits.removed:
            result += _kept_glyphs(kept, edits)
            kept = []
        for text in edits.before.get(glyph, []):
            result += _new_text(text, show, name_font)
        if glyph not in edits.removed:
            kept.append(glyph)
        if glyph in edits.after:
            result += _kept_glyphs(kept, edits)
            kept = []
            for text in edits.after[glyph]:
                result += _new_text(text, show, name_font)
    return result + _kept_glyphs(kept, edits)


def _kept_glyphs(glyphs: list[Glyph], edits: PageEdits) -> list[bytes]:
    result = []
    for move, moved_alike in groupby(glyphs, key=edits.moved.get):
        first, *rest = moved_alike
        matrix = Matrix(1, 0, 0, 1, first.offset, 0) @ first.show.matrix
        if move is not None:
            to_page = first.show.state.to_page
            matrix = matrix @ to_page @ move @ to_page.inverse()
        array = [b"[<", first.code.hex().encode()]
        for glyph in rest:
            if glyph.kerning:
                array += [b">", instruction("<", glyph.kerning)]
            array.append(glyph.code.hex().encode())
        result += [text_matrix(matrix), b"".join([*array, b">] TJ"])]
    return result


def _new_text(text: NewText, beside: Show, name_font: FontNamer) -> list[bytes]:
    """The state is set back by hand afterwards, since q and Q are not allowed within text."""
    lettering, state = text.lettering, beside.state
    if isinstance(lettering.font, Typeface):
        font_name = name_font(lettering.font).encode()
        codes = encode(lettering.font, lettering.text)
    else:
        font_name = state.font_name
        codes = b"".join(lettering.font[letter].code for letter in lettering.text)
    on_page = Matrix(text.across, 0, 0, text.up, *text.origin)
    setting = [font_name, instruction("Tf", lettering.size), instruction("Tc", lettering.tracking)]
    setting += [b"0 Tw 100 Tz 0 Ts", text_matrix(on_page @ state.to_page.inverse())]
    restoring = [
        state.font_name,
        instruction("Tf", state.size),
        instruction("Tc", state.character_spacing),
        instruction("Tw", state.word_spacing),
        instruction("Tz", 100 * state.stretch),
        instruction("Ts", state.rise),
    ]
    if text.colour:
        setting += [instruction("rg", *(part / 255 for part in text.colour)), b"0 Tr"]
        restoring += [state.fill_space, state.fill, instruction("Tr", state.render_mode)]
    if text.is_beside_transparent:
        setting += [f"{OPAQUE} gs".encode(), b"0 Tr"]
        restoring.append(instruction("Tr", state.render_mode))
        if not state.render_mode:
            restoring.append(f"{TRANSPARENT} gs".encode())
    if text.colour and beside.label:
        # An added line must not count as part of what the label stands for.
        setting.insert(0, b"EMC")
        restoring.append(b"/Span BMC")
    return [*setting, b"<" + codes.hex().encode() + b"> Tj", *restoring]


def reshaped(graphic: Graphic, reshaping: Reshaping) -> bytes:
    """What takes the place of a path's construction, or of the instruction that places a thing."""
    if graphic.segments:
        return _reshaped_path(graphic, reshaping)
    old = graphic.box
    if _is_erased(old, reshaping):
        return b""
    new = Box.around(map(reshaping.move, old.corners()))
    if not old.width or not old.height:
        return b""
    across, up = new.width / old.width, new.height / old.height
    move = Matrix(across, 0, 0, up, new.left - across * old.left, new.bottom - up * old.bottom)
    matrix = graphic.to_page @ move @ graphic.to_page.inverse()
    placing = graphic.content.instructions[graphic.indexes[0]]
    return b"\n".join([b"q", instruction("cm", *matrix.shorthand), placing, b"Q"])


def _reshaped_path(path: Graphic, reshaping: Reshaping) -> bytes:
    to_own_space = path.to_page.inverse()
    result = []
    for part in _subpaths(path.segments):
        points = [point for segment in part for point in segment.points]
        if points and not path.is_clip and _is_erased(Box.around(points), reshaping):
            continue
        for operator, old in part:
            new = [Point(*to_own_space.transform(reshaping.move(point))) for point in old]
            result.append(_segment(operator, new))
    # The painting instruction that follows needs a path, if only an empty one.
    return b"\n".join(result) or b"0 0 m"


def _subpaths(segments: list[Segment]) -> list[list[Segment]]:
    parts: list[list[Segment]] = []
    for segment in segments:
        if not parts or segment.operator in ("m", "re"):
            parts.append([])
        parts[-1].append(segment)
    return parts


def _is_erased(box: Box, reshaping: Reshaping) -> bool:
    return any(area.holds(box.centre) for area in reshaping.erased)


def _segment(operator: str, points: list[Point]) -> bytes:
    if operator == "re":
        corner, opposite = points[0], points[2]
        return instruction("re", *corner, opposite.x - corner.x, opposite.y - corner.y)
    return instruction(operator, *(number for point in points for number in point))
