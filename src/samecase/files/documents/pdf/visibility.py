"""Which words of a page can be seen.

A word is seen if taking the text away changes the picture where it stands. That one test covers
text that is white on white, clipped, behind a picture or off the page.
"""

from itertools import groupby

from samecase.files.documents import SMALLEST_LEGIBLE
from samecase.files.documents.pdf.geometry import Box
from samecase.files.documents.pdf.layout import Character, Visibility
from samecase.files.documents.pdf.pictures import PagePictures

_FAINTEST_TEXT = 20
_WHITE = 255 - _FAINTEST_TEXT
_FIRST_CJK = "\u2e80"


def visibility_of(lines: list[list[Character]], pictures: PagePictures) -> list[list[Visibility]]:
    """For each character of each line. A space goes with the word before it."""
    page = [_of_line(line, pictures) for line in lines]
    in_drawing = sum(line.count(Visibility.HIDDEN_IN_DRAWING) for line in page)
    if in_drawing > sum(map(len, lines)) / 2:
        return [[Visibility.SCANNED] * len(line) for line in lines]
    return page


def _of_line(line: list[Character], pictures: PagePictures) -> list[Visibility]:
    result: list[Visibility] = []
    for _, group in groupby(line, key=lambda each: (each.letter.isspace(), each.style)):
        word = list(group)
        if word[0].letter == "\t":
            result.append(Visibility.SEEN)
        elif word[0].letter == " ":
            result.append(result[-1])
        else:
            result += [_of_word(word, pictures)] * len(word)
    return result


def _of_word(word: list[Character], pictures: PagePictures) -> Visibility:
    style = word[0].style
    box = word[0].box.union(word[-1].box)
    if style.rotated:
        box = box.padded(style.size / 2, style.size / 2)
    over_drawing = pictures.backdrop.has_drawing(box)
    if style.size < SMALLEST_LEGIBLE:
        return Visibility.HIDDEN
    if style.outlined and pictures.backdrop.edges(box):
        return Visibility.SEEN
    if style.transparent or _leaves_no_mark(word, box, pictures):
        if over_drawing:
            return Visibility.HIDDEN_IN_DRAWING
        return Visibility.HIDDEN
    if over_drawing:
        return Visibility.SEEN_OVER_DRAWING
    return Visibility.SEEN


def _leaves_no_mark(word: list[Character], box: Box, pictures: PagePictures) -> bool:
    behind = pictures.backdrop.crop(box)
    if not behind.size:
        return True
    # White text that is laid over other text would borrow its ink.
    if min(word[0].style.colour) >= _WHITE and behind.min() >= _WHITE:
        return True
    # A CJK font is often not embedded, and this machine may have none to draw it with.
    if word[0].letter >= _FIRST_CJK and word[0].letter.isalpha():
        return False
    return pictures.ink.largest(box) < _FAINTEST_TEXT
