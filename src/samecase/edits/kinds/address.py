"""Moves the person's home."""

import re

from samecase.edits.base import Edit, EditKind, Location, levels_of, require
from samecase.edits.draft import Draft, Promise, Replacement
from samecase.edits.spec import ValuesSpec, own_labels

_VALUES = own_labels("Palo Alto, CA", "Detroit, MI", "Lagos, Nigeria", "Pune, India")


def _build(options: ValuesSpec, where: Location) -> Edit:
    hint = 'Give the case a line such as "Address: Reno, NV", or a field address.'
    return Edit(
        "address", "identity", levels_of(_living_in, options.or_built_in(_VALUES)), hint=hint
    )


def _living_in(place: str, draft: Draft) -> Draft:
    home = draft.marks.home
    require(draft, "address", home, "home address")
    replacements = [
        Replacement(part, draft.value(place) if part.takes_value else "") for part in home
    ]
    # The town may rightly stay as that of a job or a school. A street with its number may not.
    parts = re.split(r"[,\n]", "\n".join(part.of(draft.marks.text) for part in home))
    streets = tuple(part.strip() for part in parts if re.match(r"\s*\d+ \w", part))
    return draft.with_replacements(
        replacements, promise=Promise(values_are_gone=streets, new_place=place)
    )


KIND = EditKind(
    summary="Replaces the whole home address.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 left parts of some addresses",
)
