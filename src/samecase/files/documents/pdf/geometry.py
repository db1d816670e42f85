"""Rectangles on a page, and a quick way to find what stands at some height."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Generic, NamedTuple, Protocol, TypeVar


class Point(NamedTuple):
    x: float
    y: float


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, points: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.bottom + self.top) / 2)

    def corners(self) -> list[Point]:
        return [
            Point(self.left, self.bottom),
            Point(self.right, self.bottom),
            Point(self.right, self.top),
            Point(self.left, self.top),
        ]

    def union(self, other: "Box") -> "Box":
        return Box.around([*self.corners(), *other.corners()])

    def intersection(self, other: "Box") -> "Box":
        """Its width or height is negative if the two do not meet."""
        left, bottom = max(self.left, other.left), max(self.bottom, other.bottom)
        return Box(left, bottom, min(self.right, other.right), min(self.top, other.top))

    def padded(self, across: float, up: float) -> "Box":
        return Box(self.left - across, self.bottom - up, self.right + across, self.top + up)

    def stretch_to(self, larger: "Box", point: Point) -> Point:
        """Where a point of this box goes if each side moves out to that of the larger box."""
        across, up = larger.right - self.right, larger.top - self.top
        if point.x < self.centre.x:
            across = larger.left - self.left
        if point.y < self.centre.y:
            up = larger.bottom - self.bottom
        return Point(point.x + across, point.y + up)

    def holds(self, point: Point) -> bool:
        return self.left <= point.x <= self.right and self.bottom <= point.y <= self.top

    def encloses(self, other: "Box") -> bool:
        return all(map(self.holds, other.corners()))


class _Positioned(Protocol):
    @property
    def position(self) -> Point: ...


Item = TypeVar("Item", bound=_Positioned)


class PositionIndex(Generic[Item]):
    """Finds the items in a strip of the page without looking at all the others."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = sorted(items, key=lambda item: item.position.y)
        self._heights = [item.position.y for item in self._items]

    def within(self, box: Box) -> list[Item]:
        first, last = bisect_left(self._heights, box.bottom), bisect_right(self._heights, box.top)
        strip = self._items[first:last]
        return [item for item in strip if box.left <= item.position.x <= box.right]
