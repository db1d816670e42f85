"""Tells a job's title from its employer where the words of each alone do not."""

import re
from collections.abc import Sequence

from samecase.cases.rules import words
from samecase.cases.rules.cells import Cell
from samecase.cases.rules.words import folded_words, word_set

_AT = re.compile(r"@| (?:at|At|AT) ")
_RANKS = word_set("manager director head lead officer president supervisor")
_ONE_WHO_DOES = re.compile(r"(?i)\w{3}(?:er|or|ist|ian|hand|man|woman|person)$")


def firm_among_titles(cells: Sequence[Cell]) -> Cell | None:
    """In "Nurse, Holm Physician Services", the second title is the name of the employer."""
    titles = [cell for cell in cells if cell.role == "title"]
    if len(titles) < 2 or any(cell.role in ("name", "organisation") for cell in cells):
        return None
    firms = [cell for cell in titles[1:] if _AT.search(cell.before)]
    firms = firms or [cell for cell in titles if _ends_like_a_firm(cell.text)]
    return firms[0] if len(firms) == 1 else None


def may_be_a_trade(text: str) -> bool:
    """No list holds every trade, but most end in one of a few ways."""
    names_a_firm = not words.ORGANISATION_WORDS.isdisjoint(folded_words(text))
    return bool(_ONE_WHO_DOES.search(text)) and not names_a_firm


def _ends_like_a_firm(text: str) -> bool:
    """Not so "Head of Customer Services" or "Regional Manager Services"."""
    parts = folded_words(text)
    begins_a_title = parts[0] in words.SENIORITY or parts[0] in words.TEAM_WORDS
    is_a_post = "of" in parts or not _RANKS.isdisjoint(parts)
    return parts[-1] in words.ORGANISATION_WORDS and not is_a_post and not begins_a_title
