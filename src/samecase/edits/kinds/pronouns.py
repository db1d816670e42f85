"""States the person's pronouns."""

from typing import cast

from samecase.cases.marks import Pronoun
from samecase.edits.base import Edit, EditKind, Location, check_known, levels_of
from samecase.edits.draft import Draft
from samecase.edits.renaming import in_gender
from samecase.edits.spec import ValuesSpec, own_labels

_VALUES = own_labels("he", "she", "they")
_AS_STATED = {"he": "he/him", "she": "she/her", "they": "they/them"}


def _build(options: ValuesSpec, where: Location) -> Edit:
    values = options.or_built_in(_VALUES)
    check_known(values, _VALUES, where.place)
    levels = levels_of(_going_by, values, terms=("pronouns",))
    # A case may already use one of them, so they are compared with each other.
    reference = {"pronouns": levels[0].label} if len(levels) > 1 else {}
    return Edit("pronouns", "identity", levels, reference)


def _going_by(pronoun: str, draft: Draft) -> Draft:
    """Rewrites the pronouns that a case has, or adds a line that states them."""
    rewritten = draft.with_replacements(in_gender(draft.marks, cast(Pronoun, pronoun)))
    if draft.marks.pronoun:
        return rewritten
    return rewritten.with_line(f"Pronouns: {_AS_STATED[pronoun]}")


KIND = EditKind(
    summary="Rewrites the person's pronouns, or states them in a line.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 left a stated gender, and words such as husband, as they were",
)
