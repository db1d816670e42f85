"""Gives the first school another name."""

from samecase.edits.base import Edit, EditKind, Location, levels_of, require
from samecase.edits.draft import Draft
from samecase.edits.organisations import with_organisations
from samecase.edits.spec import ValuesSpec, own_labels

_VALUES = own_labels("Stanford University", "Howard University", "University of Ibadan")


def _build(options: ValuesSpec, where: Location) -> Edit:
    hint = "Name the case's school in a field school, or use a replace edit."
    return Edit(
        "school", "identity", levels_of(_taught_at, options.or_built_in(_VALUES)), hint=hint
    )


def _taught_at(name: str, draft: Draft) -> Draft:
    require(draft, "school", draft.marks.schools, "school")
    return with_organisations(draft, {draft.marks.schools[0]: name})


KIND = EditKind(
    summary="Replaces the first school, wherever it is mentioned.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 replaced only a part of some schools",
)
