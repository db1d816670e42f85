"""Towns with their regions, countries and postcodes."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Literal, NamedTuple

from samecase.cases.marks import Mark, Place
from samecase.cases.rules import words
from samecase.cases.rules.layout import Line
from samecase.cases.rules.words import fold, word_list, word_set

_CODES = frozenset(
    """
    AL AK AZ AR CA CO CT DE DC FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM
    NY NC ND OH OK OR PA RI SC SD TN TX UT VT VA WA WV WI WY PR ON BC QC AB MB NS SK NSW VIC QLD
    MH KA UP WB AP TS MP GJ HR FR ES CH NL SG BR SP GB AU IE NCR
    """.split()  # noqa: SIM905
)
_ALSO_DEGREES = frozenset(["MA", "MD", "MS", "PA", "ME", "ID", "HR", "AP"])
_ALSO_COUNTRIES = frozenset(["CA", "DE", "IN"])
_ONLY_COUNTRIES = frozenset(["FR", "ES", "CH", "SG", "BR", "GB", "AU", "IE"])
_OTHER_REGIONS = word_set("""
    AndhraPradesh Assam Bihar Chhattisgarh Delhi Goa Gujarat Haryana HimachalPradesh Jharkhand
    Karnataka Kerala MadhyaPradesh Maharashtra Odisha Orissa Punjab Rajasthan TamilNadu Telangana
    UttarPradesh Uttarakhand WestBengal Ontario Quebec Alberta BritishColumbia Manitoba NovaScotia
    Saskatchewan NewSouthWales Victoria Queensland Kent Surrey Essex Sussex Middlesex Devon Cornwall
    Yorkshire WestYorkshire NorthYorkshire SouthYorkshire Lancashire Hampshire Berkshire Cheshire
    Oxfordshire Cambridgeshire Hertfordshire WestMidlands GreaterLondon GreaterManchester Bavaria
""")
_OTHER_COUNTRIES = word_set("""
    US USA UK UAE England Scotland Wales NorthernIreland GreatBritain UnitedStatesOfAmerica
    Netherlands TheNetherlands Türkiye Turkey Korea SKorea RepublicOfKorea CzechRepublic Deutschland
    Österreich Schweiz España Brasil Italia Belgique Suisse
""")
_OTHER_CITIES = word_set("""
    NewYork NYC Bangalore Bombay Calcutta Madras Gurgaon Gurugram Mysore Trivandrum Cochin Vizag
    München Munich Köln Cologne Frankfurt Nürnberg Wien Antwerp Geneva Roma Milano Lisboa Praha Kiev
    BayArea SanFranciscoBayArea SFBayArea SiliconValley Halle Newcastle Washington York
""")
POSTCODE = (
    r"(?:\d{5}(?:-\d{4})?|\d{3} ?\d{3}"  # United States; India
    r"|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)"  # United Kingdom; Canada
    r"(?![\w-]|[ .]\d{3})"
)
_POSTCODE_AFTER = re.compile(rf"(?:,? {{1,2}}| ?[-–] ?){POSTCODE}|(?<=NSW|VIC|QLD) \d{{4}}\b")
_CAPITALISED = (
    r"[^\W\d_a-z](?:[^\W\d_]|[´˜¨])*(?:['’.-][^\W\d_]+)*(?:(?<=\b[SF]t)\.|(?<=\.[A-Z])\.)?"
)
_PHRASE = re.compile(
    rf"(?<![\w./-])(?<!\w@){_CAPITALISED}(?: (?:(?:de|del|am|upon|of) )?{_CAPITALISED}){{0,7}}"
)
_COMMA = re.compile(r" ?, {0,2}")
_STANDS_ALONE_BEFORE = re.compile(r"(?:^|[,|•·(\t:;/–—\"]| -|  |\d|[^\x00-\x7f]|\b(?:in|at)) ?$")
_STANDS_ALONE_AFTER = re.compile(r"$|\.(?: |$)|[,|•·)\t;\"]| ?[|•·(/–—]| -|  | [\d+]")
_NEVER_IN_A_TOWN = words.ORGANISATION_WORDS.union(
    words.SCHOOL_WORDS, words.DEGREES, words.SUBJECTS, words.TITLES
)
_LONGEST_CITY = 4

Level = Literal["region", "country"]


def is_city(text: str) -> bool:
    return fold(text) in word_list("cities") or fold(text) in _OTHER_CITIES


def is_town(text: str) -> bool:
    # There are towns called University and Enterprise.
    is_a_common_noun = fold(text) in words.SCHOOL_WORDS or fold(text) in words.ORGANISATION_WORDS
    return not is_a_common_noun and (is_city(text) or fold(text) in word_list("towns"))


def area_level(text: str) -> Level | None:
    folded = fold(text)
    is_a_code = text.replace(".", "") in _CODES
    if is_a_code or folded in word_list("us_states") or folded in _OTHER_REGIONS:
        return "region"
    is_a_word = len(folded) <= 3 and not text.isupper()
    if not is_a_word and (folded in word_list("countries") or folded in _OTHER_COUNTRIES):
        return "country"
    return None


def town_of(text: str, place: Mark) -> Mark:
    """The part of a place before its first comma."""
    return Mark(place.start, place.start + len(place.of(text).partition(",")[0].rstrip()))


def places_in(text: str, line: Line) -> Iterator[Place]:
    phrases = [Mark(*found.span()) for found in _PHRASE.finditer(text, line.start, line.end)]
    done = line.start
    for index, phrase in enumerate(phrases):
        if phrase.start < done:
            continue
        place = _place_from(text, line, phrase, phrases[index + 1 : index + 4])
        if place:
            done = place.end
            yield place


class _Chain(NamedTuple):
    """A capitalised phrase, and the regions, countries and postcodes that follow it."""

    head: Mark
    areas: list[str]
    end: int
    has_postcode: bool
    stands_alone: bool
    """No ordinary word comes right before it."""


def _place_from(text: str, line: Line, phrase: Mark, following: list[Mark]) -> Place | None:
    chain = _chain_from(text, line, phrase, following)
    head = chain.head.of(text)
    if chain.areas or chain.has_postcode:
        return _qualified_place(text, chain)
    next_in_list = following and _COMMA.fullmatch(text, chain.end, following[0].start)
    if next_in_list and area_level(head) == "country" and is_city(following[0].of(text)):
        return Place(phrase.start, following[0].end)  # "Belarus, Minsk"
    if not chain.stands_alone or not _STANDS_ALONE_AFTER.match(text, chain.end, line.end):
        return None
    if is_city(head) or (area_level(head) and head not in _CODES):
        return Place(phrase.start, chain.end, "likely")
    return Place(phrase.start, chain.end, "possible") if is_town(head) or area_level(head) else None


def _chain_from(text: str, line: Line, phrase: Mark, following: list[Mark]) -> _Chain:
    head, areas = _with_own_region(text, phrase)
    end = _past_postcode(text, phrase.end, line)
    for candidate, after in zip_longest(following, following[1:]):
        area = _area_at(text, candidate) if _COMMA.fullmatch(text, end, candidate.start) else None
        if area is None:
            break
        if not areas and _begins_a_town(text, head, area, candidate, after):
            break
        areas.append(area.of(text))
        end = _past_postcode(text, area.end, line)
    has_postcode = bool(re.search(r"\d(?:[A-Z]{2})?$", text[max(0, end - 3) : end]))
    before = phrase.text_before(text, min(4, phrase.start - line.start))
    return _Chain(head, areas, end, has_postcode, bool(_STANDS_ALONE_BEFORE.search(before)))


def _qualified_place(text: str, chain: _Chain) -> Place | None:
    head, town = chain.head.of(text), _town_at_end(text, chain.head)
    if town is None and area_level(head):
        return Place(chain.head.start, chain.end)
    if town is None:
        return _unknown_town(text, chain) if chain.areas else None
    # "Upper Marlow, KS" is more likely one town than a firm called Upper.
    has_a_first_word = len(head.split()) == 2 and town.start > chain.head.start
    if (
        has_a_first_word
        and chain.stands_alone
        and _could_be_a_town(head)
        and not is_city(town.of(text))
    ):
        return Place(chain.head.start, chain.end, "likely")
    return Place(town.start, chain.end)


def _with_own_region(text: str, phrase: Mark) -> tuple[Mark, list[str]]:
    """Parts "Reno NV", which has no comma."""
    town, _, code = phrase.of(text).rpartition(" ")
    head = Mark(phrase.start, phrase.start + len(town))
    if town and code.replace(".", "") in _CODES | {"UK", "USA"} and _town_at_end(text, head):
        return head, [code]
    return phrase, []


def _past_postcode(text: str, position: int, line: Line) -> int:
    postcode = _POSTCODE_AFTER.match(text, position, line.end)
    return postcode.end() if postcode else position


def _area_at(text: str, phrase: Mark) -> Mark | None:
    """The region or country that a phrase begins with. What follows may be a month or a title."""
    parts = phrase.of(text).split(" ")
    if any(fold(part) in words.SCHOOL_WORDS or part in ("State", "Tech") for part in parts[:3]):
        return None
    for count in range(min(_LONGEST_CITY, len(parts)), 0, -1):
        area = " ".join(parts[:count])
        next_word = fold("".join(parts[count : count + 1]))
        if area_level(area) and next_word not in words.ORGANISATION_WORDS:
            return Mark(phrase.start, phrase.start + len(area))
    return None


def _begins_a_town(text: str, head: Mark, area: Mark, phrase: Mark, after: Mark | None) -> bool:
    """In "Fernway, Kansas City, MO" and "Fernway, Kent, WA", no region follows the first comma."""
    name, rest = area.of(text), text[area.end : phrase.end].split()
    if name.replace(".", "") in _CODES:
        return False
    if any(is_town(" ".join([name, *rest[:count]])) for count in range(1, len(rest) + 1)):
        return True
    if rest and area_level(rest[-1]) and rest[-1].isupper():
        region = rest.pop()  # "New York NY"
    elif after and _COMMA.fullmatch(text, phrase.end, after.start):
        next_area = _area_at(text, after)
        region = next_area.of(text) if next_area else ""
    else:
        return False
    if area_level(region) != "region" or region in _ONLY_COUNTRIES or is_city(head.of(text)):
        return False
    if rest:
        return not is_town(head.of(text))
    # No region lies in another, but the IN of "Hosur, Karnataka, IN" is a country.
    return is_town(name) or region not in _ALSO_COUNTRIES


def _town_at_end(text: str, phrase: Mark) -> Mark | None:
    parts = phrase.of(text).split(" ")
    for count in range(min(_LONGEST_CITY, len(parts)), 0, -1):
        town = " ".join(parts[-count:])
        # "University of Leeds, UK" names a school, and no place of its own.
        if is_town(town) and not phrase.of(text).removesuffix(town).endswith((" of ", " de ")):
            return Mark(phrase.end - len(town), phrase.end)
    return None


def _could_be_a_town(text: str) -> bool:
    parts = words.folded_words(text)
    return len(parts) <= 3 and _NEVER_IN_A_TOWN.isdisjoint(parts)


def _unknown_town(text: str, chain: _Chain) -> Place | None:
    head, area = chain.head.of(text), chain.areas[0]
    if words.WAYS_OF_WORKING.fullmatch(head):
        return None
    if not _could_be_a_town(head):
        # In "Marlow Ltd Holmville, KS", the town is what follows the legal form.
        rest = re.search(r"\b(?:Inc|LLC|Ltd|Corp|Corporation|Company)\.? (.+)", head)
        if rest and _could_be_a_town(rest[1]):
            return Place(chain.head.start + rest.start(1), chain.end)
        return None
    if chain.has_postcode:
        return Place(chain.head.start, chain.end)
    is_likely = area_level(area) == "region" and area not in _ALSO_DEGREES and chain.stands_alone
    return Place(chain.head.start, chain.end, "likely" if is_likely else "possible")
