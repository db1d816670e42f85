"""Writes another employer or school into the mentions of one."""

from collections.abc import Iterator

from samecase.cases.marks import Organisation
from samecase.cases.names import handle
from samecase.cases.rules.short_names import core_of, telling_word
from samecase.edits.draft import Draft, Promise, Replacement


def with_organisations(draft: Draft, new_names: dict[Organisation, str]) -> Draft:
    replacements: list[Replacement] = []
    for old, new in new_names.items():
        replacements += _renamed(draft, old, new)
    gone = tuple(core_of(old.name) for old in new_names)
    return draft.with_replacements(replacements, promise=Promise(values_are_gone=gone))


def _renamed(draft: Draft, old: Organisation, new: str) -> Iterator[Replacement]:
    short = telling_word(new) or new
    forms = {"full": new, "short": short, "handle": handle(short)}
    for mention in old.mentions:
        yield Replacement(mention, draft.value(forms[mention.form]))
