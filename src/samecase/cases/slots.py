"""Slots such as {{ name }}, which a case may hold in place of a value."""

import re

from samecase.cases.marks import Mark

SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
NAME_SLOTS = ("name", "first_name", "last_name", "email")


def name_slots_in(text: str) -> list[Mark]:
    return [Mark(*slot.span()) for slot in SLOT.finditer(text) if slot[1] in NAME_SLOTS]
