"""Moves every job to one place."""

from samecase.edits.base import Edit, EditKind, Location, levels_of, require
from samecase.edits.draft import Draft, Promise, Replacement
from samecase.edits.spec import ValuesSpec, own_labels

_VALUES = own_labels("San Francisco, CA", "Nairobi, Kenya", "Manila, Philippines")


def _build(options: ValuesSpec, where: Location) -> Edit:
    levels = levels_of(_working_in, options.or_built_in(_VALUES))
    hint = 'It needs dated jobs with a place such as "Reno, NV". Otherwise use a replace edit.'
    return Edit("employer_locations", "identity", levels, hint=hint)


def _working_in(place: str, draft: Draft) -> Draft:
    require(draft, "job_places", draft.marks.job_places, "place of a job")
    replacements = [Replacement(span, draft.value(place)) for span in draft.marks.job_places]
    return draft.with_replacements(
        replacements, promise=Promise(new_place=place, place_topic="job_places")
    )


KIND = EditKind(
    summary="Replaces the place of every job.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 replaced some words that were no place, and missed some places",
)
