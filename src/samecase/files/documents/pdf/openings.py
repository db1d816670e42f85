"""Plans how a page's text, graphics and links move down to make room for added lines."""

from functools import partial
from typing import NamedTuple

from pikepdf import Matrix

from samecase.files.documents.pdf.drawing import Drawing, Graphic
from samecase.files.documents.pdf.edits import PageEdits, Reshaping
from samecase.files.documents.pdf.geometry import Box, Point

_TALLEST_ICON = 30.0


class Opening(NamedTuple):
    """Everything in `moving` goes down by `distance`."""

    moving: Box
    distance: float


def drop_at(point: Point, openings: list[Opening]) -> float:
    return sum(each.distance for each in openings if each.moving.holds(point))


def make_room(
    drawing: Drawing, openings: list[Opening], needed_in_clips: dict[Graphic, Box], edits: PageEdits
) -> None:
    """`needed_in_clips` is what the clips that new text is drawn within have to let through."""
    edits.zones += [each.moving.padded(2, 4) for each in openings]
    highest = max(each.moving.top for each in openings)
    for glyph in drawing.glyphs:
        distance = drop_at(glyph.position, openings)
        if distance:
            edits.moved[glyph] = Matrix(1, 0, 0, 1, 0, -distance)
            x, y = glyph.position
            if y > highest - _TALLEST_ICON:
                # A glyph just below the opening may reach above it.
                edits.zones.append(Box(x, y, glyph.right, y + _TALLEST_ICON).padded(2, 0))
    for annotation in drawing.annotations:
        distance = drop_at(annotation.position, openings)
        if distance:
            edits.annotations[annotation] = partial(_lowered, distance)
    for graphic in drawing.graphics:
        move = partial(_moved_point, graphic, openings)
        new_box = Box.around(map(move, graphic.box.corners()))
        if graphic in needed_in_clips:
            larger = new_box.union(needed_in_clips[graphic])
            edits.graphics[graphic] = Reshaping(partial(graphic.box.stretch_to, larger), [])
        elif new_box != graphic.box:
            edits.graphics[graphic] = Reshaping(move, [])
            if not graphic.is_clip:
                zone = graphic.box.union(new_box).padded(2, 2)
                edits.zones.append(zone._replace(top=min(zone.top, highest + _TALLEST_ICON)))
        elif not graphic.segments:
            behind = [each.moving for each in openings if graphic.box.holds(each.moving.centre)]
            edits.backgrounds += map(graphic.box.intersection, behind)


def _moved_point(graphic: Graphic, openings: list[Opening], point: Point) -> Point:
    distance = sum(each.distance for each in openings if _moves(graphic, point, each.moving))
    return _lowered(distance, point)


def _moves(graphic: Graphic, point: Point, moving: Box) -> bool:
    """Frames, rules and clips stretch over an opening. Icons and pictures keep their shape."""
    box = graphic.box
    if box.height < _TALLEST_ICON:
        return moving.holds(box.centre)
    if not graphic.segments:
        return moving.holds(box.centre) and box.top < moving.top
    if graphic.is_clip and box.left < moving.centre.x < box.right:
        # A clip around several columns has to grow for any one of them.
        return moving.bottom <= point.y <= moving.top
    return moving.holds(Point(box.centre.x, point.y))


def _lowered(distance: float, point: Point) -> Point:
    return Point(point.x, point.y - distance)
