"""Where the name of a school begins and ends."""

import re

from samecase.cases.marks import Mark
from samecase.cases.rules import words
from samecase.cases.rules.cells import Cell, is_prose
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import is_town
from samecase.cases.rules.words import fold, folded_words, word_set

_LEADS_IN = word_set("from attended graduated studied in")
_JOINS_A_NAME = words.SMALL_WORDS - word_set("in a an to on")
_COMES_FIRST = word_set("""
    universidad universidade université università instituto école escuela colegio
""")
_UNFINISHED = words.SMALL_WORDS | word_set("""
    north south east west northern southern eastern western new san
""")
_A_LEVEL = re.compile(
    r"(?i)(?:(?:senior|junior|higher) )?(?:high|secondary|grad(?:uate)?|primary) school\b"
)
_HAS_CAMPUSES = re.compile(
    r"(?i)(?:the )?university of \w+|.*\binstitute of technology|.* state university"
)
_ACRONYM = re.compile(r"[A-Z][A-Za-z-]*[A-Z]")
_SYSTEMS = ("CUNY", "SUNY")
_ENDS_A_SENTENCE = ("y.", "e.")
_WRAPS_AT = 60


def school_in(text: str, cell: Cell, under_heading: bool) -> Mark | None:
    """The run of capitalised words around a word such as "University", less any degree."""
    tokens = list(re.compile(r"\S+").finditer(text, cell.start, cell.end))
    written = [token[0] for token in tokens]
    key = next((at for at, word in enumerate(written) if fold(word) in words.SCHOOL_WORDS), None)
    if key is None or written[key].islower():
        return _short_name(text, cell) if under_heading else None
    first, last = _first_word(written, key), _last_word(written, key)
    span = Mark(tokens[first].start(), tokens[last].end())
    following = fold("".join(written[last + 1 : last + 2]))
    if (
        first == last
        or _A_LEVEL.fullmatch(span.of(text))
        or following in ("diploma", "certificate")
    ):
        return None
    if not under_heading and fold(written[key]) in ("school", "academy"):
        return None
    return Mark(span.start, span.end - 1) if span.of(text).endswith(_ENDS_A_SENTENCE) else span


def with_its_additions(page: Page, span: Mark, cell: Cell, following: list[Cell]) -> Mark:
    """With ", Berkeley", " at Austin" or "(NIT)", and with the rest of a name that is wrapped."""
    text, end = page.text, span.end
    acronym = re.search(r"\b[A-Z]{2,} ?\($", text[cell.line.start : span.start])
    if acronym and text.startswith(")", end) and fold(acronym[0]) not in words.DEGREES:
        return Mark(span.start - len(acronym[0]), end + 1)
    if span.end == cell.end:
        for other in following[:2]:
            between = text[end : other.start].strip()
            if between == "(" and _is_an_acronym(other.text):
                end = other.end + text.startswith(")", other.end)
            elif _is_a_campus(span.of(text), between, other.text):
                end = other.end
    return Mark(span.start, _past_the_wrap(page, cell.line, end))


def _short_name(text: str, cell: Cell) -> Mark | None:
    short = words.SCHOOL_SHORT_NAMES.search(text, cell.start, cell.end)
    if short is None or short.end() != cell.end:
        return None
    span = Mark(*short.span())
    return None if span.text_before(text, 1).isalnum() else span


def _is_part_of_a_name(word: str) -> bool:
    is_capitalised = word[0].isupper() or bool(re.match(r"(?:[dl]['’]|[ae]l-)[A-ZÀ-Þ]", word))
    return is_capitalised or word == "&" or fold(word) in _JOINS_A_NAME


def _first_word(written: list[str], key: int) -> int:
    folded = [fold(word) for word in written]
    first = key
    while first and _is_part_of_a_name(written[first - 1]) and folded[first - 1] not in _LEADS_IN:
        first -= 1
    first = _past_the_degree(folded, first, key)
    if folded[key] in _COMES_FIRST and key - first > 1:
        return key
    while _only_joins(written[first], opens_the_cell=first == 0):
        first += 1
    return first


def _only_joins(word: str, opens_the_cell: bool) -> bool:
    """With its capital, a small word begins a name, as in "Des Moines" and "La Salle"."""
    has_its_capital = word.istitle() or (opens_the_cell and word.isupper())
    if word == "The" or (has_its_capital and fold(word) in words.NAME_PARTICLES | {"des"}):
        return False
    return word == "&" or fold(word) in words.SMALL_WORDS


def _past_the_degree(folded: list[str], first: int, key: int) -> int:
    """In "BSc Computer Science Holm University", the school begins after the subject."""
    of_a_degree = words.DEGREES | words.SUBJECTS
    if words.DEGREES.intersection(folded[:key]):
        for index in reversed(range(first, key - 1)):
            if folded[index] in of_a_degree:
                return index + 1
        if first < key and folded[key - 1] in of_a_degree:
            return key
    # The degree itself may have ended the line above.
    begins_with_a_subject = first < key - 1 and folded[first] in words.SUBJECTS
    if begins_with_a_subject and folded[first + 1] not in words.SUBJECTS | words.SMALL_WORDS:
        return first + 1
    return first


def _last_word(written: list[str], key: int) -> int:
    last = key
    for following in written[key + 1 :]:
        is_a_degree = fold(following) in words.DEGREES - {"master"}
        if (
            not _is_part_of_a_name(following)
            or is_a_degree
            or written[last].endswith(_ENDS_A_SENTENCE)
        ):
            break
        last += 1
    while last > key and (written[last] == "&" or fold(written[last]) in words.SMALL_WORDS):
        last -= 1
    return last


def _is_an_acronym(text: str) -> bool:
    has_the_form = _ACRONYM.fullmatch(text) or words.SCHOOL_SHORT_NAMES.fullmatch(text)
    return bool(has_the_form) and fold(text) not in words.DEGREES


def _is_a_campus(school: str, between: str, following: str) -> bool:
    if between == "at":
        return not is_prose(following)
    if between not in (",", "-", "–"):
        return False
    # "Academy of Science, Technology & Trade" is one name.
    is_a_list = fold(school.split()[-1]) in words.SUBJECTS and re.match(
        r"\w+ (?:&|and) ", following
    )
    if between == "," and is_a_list and fold(following.split()[0]) in words.SUBJECTS:
        return True
    names_towns = is_town(following) or all(map(is_town, following.split("-")))
    return following in _SYSTEMS or (names_towns and bool(_HAS_CAMPUSES.fullmatch(school)))


def _past_the_wrap(page: Page, line: Line, end: int) -> int:
    index = page.layout.index_at(line.start) + 1
    ends_the_line = words.SMALL_WORDS.issuperset(folded_words(page.text[end : line.end]))
    if index == len(page.layout.lines) or not ends_the_line:
        return end
    below, last_word = page.layout.lines[index], line.text.split()[-1]
    rest = None
    if fold(last_word) in _UNFINISHED or last_word == "&":
        rest = re.match(r"([A-Z][a-z]+(?: [A-Z][a-z]+){0,3})", below.text)
    elif len(line.text) > _WRAPS_AT and end == line.end:
        # A campus, before its town and its country.
        rest = re.match(r"([A-Z][a-z]+), [^,]+, ", below.text)
    return below.start + rest.end(1) if rest and not below.is_heading else end
