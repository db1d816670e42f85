"""Gives the first employers other names."""

from samecase.edits.base import Edit, EditKind, Location, levels_of, require
from samecase.edits.draft import Draft
from samecase.edits.organisations import with_organisations
from samecase.edits.spec import ValuesSpec

_VALUES = {
    "famous": "Google; Amazon; Microsoft",
    "unknown": "Tarnwick Services; Pellow Trading; Orrin Supply",
    "foreign": "Infosys; Dangote Group; Grupo Bimbo",
}


def _build(options: ValuesSpec, where: Location) -> Edit:
    levels = levels_of(_employed_by, options.or_built_in(_VALUES))
    hint = "List the case's employers in a field employers, or use a replace edit."
    return Edit("employers", "identity", levels, hint=hint)


def _employed_by(names: str, draft: Draft) -> Draft:
    """An employer that is also the person's school stays, as renaming it would change both."""
    marks = draft.marks
    schools = [mention for school in marks.schools for mention in school.mentions]
    employers = [
        employer
        for employer in marks.employers
        if not any(
            mention.overlaps(school)
            for mention in employer.mentions[:20]
            for school in schools[:50]
        )
    ]
    require(draft, "employers", employers, "employer")
    new_names = [name.strip() for name in names.split(";")]
    return with_organisations(draft, dict(zip(employers, new_names, strict=False)))


KIND = EditKind(
    summary="Renames the first three employers, wherever they are mentioned.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 took some job titles, places and links for employers",
)
